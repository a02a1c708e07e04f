"""How one site's logger differs from the standards' cautious defaults."""

from dataclasses import dataclass

SOUND_MM = 100


@dataclass(frozen=True)
class Calibration:
    """A contact is mechanical if its chance of being so is above `mechanical_above`. One that is cut to fit
    the box stays so unless its chance is below `box_natural_below`.

    The weights say how much more or less than usual a break's width, angle and walls tell. `end_odds` adds
    to the log-odds of every contact that is no break. A break counts from the confidence `faint_break_from`.
    Rubble takes `rubble_bulking` times the room in a tray that it took in the ground. A piece has to look
    `sound_from_mm` long to count in RQD. It then counts in part if a metre of core has `unseen_per_m` breaks
    that the photos do not show.
    """

    mechanical_above: float = 1.0
    box_natural_below: float = 0.0
    width_weight: float = 1.0
    angle_weight: float = 1.0
    walls_weight: float = 1.0
    end_odds: float = 0.0
    faint_break_from: float = 0.5
    rubble_bulking: float = 1.0
    sound_from_mm: float = SOUND_MM
    fitted_to: str = ""
    unseen_per_m: float = 0.0

    def __post_init__(self) -> None:
        if not all(
            0 <= x <= 1 for x in (self.mechanical_above, self.box_natural_below, self.faint_break_from)
        ):
            raise ValueError("Chances and confidences lie between 0 and 1")
        if not (1 <= self.rubble_bulking <= 2 and 50 <= self.sound_from_mm <= 1000):
            raise ValueError("Rubble bulks 1 to 2 times, and a sound piece starts at 50 to 1000 mm")
        if not 0 <= self.unseen_per_m <= 50:
            raise ValueError("A metre has 0 to 50 unseen breaks")

    def __bool__(self) -> bool:
        """Whether it changes anything."""
        return self != Calibration(fitted_to=self.fitted_to)


STANDARD = Calibration()
