"""The poles of a hole's oriented fractures, on an equal-area net of the lower hemisphere."""

import math

from lithoscope.reports.core.drawing import ACCENT, INK, MUTED, RULE, Drawing, Font, Paint, Point
from lithoscope.reports.core.holes import Hole

RADIUS, MIDDLE = 100, 116
POLE, AXIS = Paint(ACCENT, "#ffffff", 0.4, layer=2), Paint("#ffffff", INK, 1, layer=3)
NET = Paint(stroke=RULE)


def projected(trend_deg: float, plunge_deg: float) -> Point:
    """A line that points up is drawn by its lower end."""
    trend, from_vertical = (
        math.radians(trend_deg + 180 * (plunge_deg < 0)),
        math.radians(90 - abs(plunge_deg)),
    )
    radius = RADIUS * math.sqrt(2) * math.sin(from_vertical / 2)
    return MIDDLE + radius * math.sin(trend), MIDDLE - radius * math.cos(trend)


def stereonet(hole: Hole) -> Drawing | None:
    """With the hole's direction, since a hole seldom meets the joints that run along it."""
    dips = [
        (joint.dip_deg, joint.dip_direction_deg or 0)
        for _, joint in hole.fractures
        if joint.dip_deg is not None
    ]
    if not dips:
        return None
    net = _net()
    for dip_deg, direction_deg in dips:
        net.diamond(POLE, *projected(direction_deg + 180, 90 - dip_deg), 2.8)
    for _, plunge_deg, azimuth_deg in hole.course[:1]:
        x, y = projected(azimuth_deg or 0, plunge_deg)
        net.box(AXIS, x - 2.5, y - 2.5, x + 2.5, y + 2.5)
    net.text(Font(8, MUTED), 0, 2 * MIDDLE - 6, f"n = {len(dips):,}")
    return net


def _net() -> Drawing:
    net = Drawing(2 * MIDDLE, 2 * MIDDLE)
    for plunge_deg in range(0, 90, 10):
        ring = (projected(trend_deg, plunge_deg) for trend_deg in range(0, 361, 4))
        net.add(NET if plunge_deg else Paint(stroke=INK, width=1, layer=1), *ring)
    for trend_deg in range(0, 360, 10):
        net.add(NET, projected(trend_deg, 0), projected(trend_deg, 80 if trend_deg % 90 else 90))
    for letter, (east, south) in zip("NESW", ((0, -1), (1, 0), (0, 1), (-1, 0)), strict=True):
        net.text(
            Font(9, anchor="middle"), MIDDLE + east * (RADIUS + 9), MIDDLE + south * (RADIUS + 9), letter
        )
    return net
