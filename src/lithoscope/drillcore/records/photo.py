"""A photo of a job. Each step of the pipeline hands it on with more of it filled in."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.footing import Footing
from lithoscope.drillcore.records.holes import hole_key
from lithoscope.drillcore.records.options import Corner
from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.records.reading import NO_WRITING, Writing
from lithoscope.drillcore.records.tray import Tray

# Solid core may be this much longer than its interval before the scale or a depth must be wrong.
MOST_FILL = 1.05
# Loose rock now and then takes this much more room in a tray than in the ground.
HIGH_FILL = 1.25


def overfills(solid_m: float, room_m: float) -> bool:
    return solid_m > MOST_FILL * room_m + 1e-9


@dataclass(frozen=True)
class Photo:
    """`name` is unique in its job, and `digest` identifies its file's content.

    `picture` is the same for copies, even those that were saved again. `preview` is a small JPEG.
    """

    name: str
    path: Path
    digest: str
    picture: str
    preview: Path
    place: Place
    tray: Tray
    writing: Writing = NO_WRITING
    # Its channel's length by a ruler, where that is not the job's.
    ruled_m: float | None = None
    # The corner at which its tray starts, if its writing shows that the camera was turned.
    start: Corner | None = None
    footing: Footing | None = None

    # Corrected. `reviewed_by` is whose acceptance still holds.
    correction: Correction | None = None
    reviewed_by: str | None = None

    # Measured. `width_mm` is the core's diameter at the photo's scale; `diameter_mm`, the one to report.
    mm_per_px: tuple[float, ...] = ()
    scale_from: str = ""
    unwrapped: bool = False
    solid_m: float = 0
    rock_m: float = 0
    channels_m: float = 0
    width_mm: float = 0
    diameter_mm: float | None = None

    # Checked. No interval rests on a photo that is not `counted`. `same_as` stands for this twin or copy.
    counted: bool = True
    same_as: str | None = None
    problems: tuple[str, ...] = ()

    # Summed. `doubt` ranks the photos that most need a look, and `doubts` gives the reasons.
    sound_share: float | None = None
    doubt: float = 0
    doubts: tuple[str, ...] = ()

    def __hash__(self) -> int:
        return hash(self.name)

    @cached_property
    def hole(self) -> str:
        return self.place.hole

    @property
    def from_m(self) -> float | None:
        return self.place.from_m

    @property
    def to_m(self) -> float | None:
        return self.place.to_m

    @cached_property
    def has_depths(self) -> bool:
        return self.place.from_m is not None

    @cached_property
    def top_m(self) -> float:
        """`from_m`, of a photo that is known to have depths."""
        assert self.place.from_m is not None
        return self.place.from_m

    @cached_property
    def base_m(self) -> float:
        assert self.place.to_m is not None
        return self.place.to_m

    @cached_property
    def length_m(self) -> float:
        return self.base_m - self.top_m

    @property
    def rubble_m(self) -> float:
        return self.rock_m - self.solid_m

    @cached_property
    def fill(self) -> float:
        """Its rock as it lies in the tray, over its drilled length."""
        return self.rock_m / self.length_m

    @cached_property
    def is_cropped(self) -> bool:
        """Its edge cuts every row of a tray, so none is known to be a whole channel."""
        return len(self.tray.rows) > 1 and all(any(row.open_ends) for row in self.tray.rows)

    @property
    def accepted(self) -> bool:
        """Whether a person has settled what the photo shows, even if its numbers have changed since."""
        return bool(self.correction and self.correction.accepted)

    @property
    def checked_by(self) -> str | None:
        """Who passed it, while its acceptance holds."""
        passed = self.correction.passed if self.correction and self.reviewed_by else None
        return passed.who if passed else None

    @property
    def set_aside(self) -> bool:
        return bool(self.correction and self.correction.set_aside)

    @property
    def is_spare(self) -> bool:
        """Whether the log is whole without it."""
        return self.same_as is not None or self.set_aside

    def with_problems(self, *problems: str) -> Photo:
        return replace(self, problems=(*self.problems, *problems)) if problems else self


def grouped(photos: Iterable[Photo], key: Callable[[Photo], Hashable]) -> list[list[Photo]]:
    groups = defaultdict(list)
    for photo in photos:
        groups[key(photo)].append(photo)
    return list(groups.values())


def holes_of(photos: Iterable[Photo]) -> list[list[Photo]]:
    return grouped(photos, lambda photo: hole_key(photo.place.hole))
