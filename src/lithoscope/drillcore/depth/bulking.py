"""How little depth rock can have come from."""

from lithoscope.drillcore.records.photo import MOST_FILL

# Rubble takes at most this many times the room in a tray that it took in the ground.
MOST_BULKING = 2.0


def least_m(solid_m: float, rubble_m: float) -> float:
    return (solid_m + rubble_m / MOST_BULKING) / MOST_FILL
