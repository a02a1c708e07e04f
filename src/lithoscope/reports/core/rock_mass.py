"""What the report and the PDF say of a hole's domains and joint sets, in the same words."""

import math
from collections.abc import Iterable

from lithoscope.drillcore.indices.joint_sets import mean_of
from lithoscope.drillcore.records.log import Domain, Part
from lithoscope.drillcore.records.rock_mass import INPUTS
from lithoscope.drillcore.records.site import Stratum
from lithoscope.reports.core.drawing import ACCENT, INK, MUTED, RULE, Drawing, Font, Paint, Point
from lithoscope.reports.core.holes import Hole, Reach
from lithoscope.reports.core.units import Unit
from lithoscope.reports.page import Column, number

ABOUT_DOMAINS = (
    "RMR is basic RMR89, with no adjustment for orientation. Ratings are in brackets, and a range counts at "
    "its middle. Below a value are its lowest and highest, which cover the ranges and all that was not "
    "given, but no error in RQD or spacing."
)
ABOUT_SETS = (
    "Means and true spacings have Terzaghi’s correction. Scatter is the poles’ root mean square angle from "
    "the mean. Breaks with no dip are taken to fall into the sets as the others do."
)
ABOUT_NET = (
    "Poles to the oriented natural fractures, with a cross at each set’s mean. Equal area, lower hemisphere. "
    "The square is the hole’s direction; it seldom meets fractures whose poles lie 90° from that."
)
SOURCES = {"strata": "From the strata", "joints": "From the joints described"}
# The ISRM's grades, by their RMR89 ratings.
GRADES = {
    "ucs": ("R", {0: 0, 1: 1, 2: 2, 4: 3, 7: 4, 12: 5, 15: 6}),
    "weathering": ("W", {6: 1, 5: 2, 3: 3, 1: 4, 0: 5}),
}


def domain_table(hole: Hole) -> list[Column]:
    unit, domains = hole.unit, [domain for _, domain in hole.domains]
    return [
        Column(
            "Domain", unit.name, 66, [f"{d.domain}\n{unit.show(d.from_m, d.to_m)}" for d in domains], True
        ),
        Column("RMR", "class", 32, [_rmr(domain) for domain in domains]),
        Column("Q", "", 46, [_ranged(d.q, d.q_low, d.q_high, "g") for d in domains]),
        Column("Q′", "", 26, ["–" if d.q_prime is None else f"{d.q_prime:g}" for d in domains]),
        Column("GSI", "", 26, [_ranged(d.gsi, d.gsi_low, d.gsi_high, ".0f") for d in domains]),
        Column("From the photos", "", 100, [_of_photos(domain, unit) for domain in domains], True),
        Column("From the geologist", "", 150, list(map(_of_geologist, domains)), True),
        Column("Not given", "", 80, [", ".join(map(_label, d.missing)) for d in domains], True),
    ]


def set_table(hole: Hole) -> list[Column]:
    unit, sets = hole.unit, hole.sets
    jn = {domain.domain: domain.jn_suggested for _, domain in hole.domains}
    return [
        Column("Domain", unit.name, 140, [f"{s.domain}, {unit.show(s.from_m, s.to_m)}" for s in sets], True),
        Column("Set", "", 30, [each.set for each in sets]),
        Column("Joints", "", 36, [str(each.joints) for each in sets]),
        Column("Dip / direction", "°", 60, [attitude(each.dip, each.dip_direction) for each in sets]),
        Column("Scatter", "°", 40, [number(each.scatter) for each in sets]),
        Column("True spacing", unit.small_name, 56, [unit.small(each.spacing_mm) for each in sets]),
        Column("Breaks with a dip", "%", 70, [number(each.oriented) for each in sets]),
        Column("Suggested Jn", "", 56, [number(jn.get(each.domain)) for each in sets]),
    ]


def attitude(dip_deg: float, direction_deg: float) -> str:
    return f"{dip_deg:02.0f} / {round(direction_deg) % 360:03}"


def grades_of(hole: Hole, name: str) -> list[tuple[Reach, str]]:
    """Its strength or its weathering, such as R4 or W1–2: by stratum if the strata say, or else by domain."""
    letter, grades = GRADES[name]

    def graded(lines: Iterable[tuple[Reach, Stratum | Domain]]) -> list[tuple[Reach, str]]:
        return [
            (reach, letter + "–".join(map(str, sorted({grades[int(each.low)], grades[int(each.high)]}))))
            for reach, line in lines
            for each in line.given
            if each.name == name
        ]

    return graded(hole.strata) or graded(hole.domains)


def _rmr(domain: Domain) -> str:
    value, *bounds = _ranged(domain.rmr, domain.rmr_low, domain.rmr_high, "d").split("\n")
    return "\n".join([f"{value}, {domain.rmr_class}" if domain.rmr_class else value, *bounds])


def _ranged(value: float | None, low: float | None, high: float | None, form: str) -> str:
    shown = "–" if value is None else f"{value:{form}}"
    return shown if low == high else f"{shown}\n{low:{form}}–{high:{form}}"


def _label(name: str) -> str:
    return INPUTS[name].label if name in INPUTS else "RQD" if name == "rqd" else "Spacing"


def _of_photos(domain: Domain, unit: Unit) -> str:
    if domain.rqd is None:
        return "Not photographed."
    ratings = {part.name: f" ({part.value:g})" for part in domain.parts}
    spacing = f"Spacing {unit.small(domain.spacing_mm)} {unit.small_name}"
    spacing = {"NI": "Mainly non-intact", "NR": "No recovery", None: spacing}[domain.fracture_code]
    said = f"RQD {number(domain.rqd, 1)} %{ratings.get('rqd', '')}. {spacing}{ratings.get('spacing', '')}."
    is_whole = unit.show(domain.logged_m) == unit.show(domain.to_m - domain.from_m)
    return said if is_whole else f"{said} On the {unit.named(domain.logged_m)} logged."


def _of_geologist(domain: Domain) -> str:
    if domain.soil:
        return "Soil, which is not rated."
    said = ["These depths are only suggested."] * (domain.basis == "suggested")
    own = ("domain", "strata") if domain.basis == "strata" else ("domain",)
    said += (_said(part) for part in domain.parts if part.source in own)
    for source, heading in SOURCES.items():
        if source not in own and (parts := [_said(part) for part in domain.parts if part.source == source]):
            said += [f"\n{heading}:", *parts]
    return " ".join(said).strip()


def _said(part: Part) -> str:
    worth = f"{part.low:g}" if part.low == part.high else f"{part.low:g}–{part.high:g}"
    is_bare = part.words.replace("-", "–") == worth
    return f"{_label(part.name)} {part.words}" + ("." if is_bare else f" ({worth}).")


# The poles of a hole's oriented fractures, on an equal-area net of the lower hemisphere.

RADIUS, MIDDLE = 100, 116
MEAN, AXIS = Paint(stroke=INK, width=1, layer=3), Paint("#ffffff", INK, 1, layer=3)
# Okabe and Ito's, which the colour-blind can tell apart.
SET_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
NET = Paint(stroke=RULE)


def projected(trend_deg: float, plunge_deg: float) -> Point:
    """A line that points up is drawn by its lower end."""
    trend, from_vertical = (
        math.radians(trend_deg + 180 * (plunge_deg < 0)),
        math.radians(90 - abs(plunge_deg)),
    )
    radius = RADIUS * math.sqrt(2) * math.sin(from_vertical / 2)
    return MIDDLE + radius * math.sin(trend), MIDDLE - radius * math.cos(trend)


def _pole(dip_deg: float, direction_deg: float) -> Point:
    return projected(direction_deg + 180, 90 - dip_deg)


def stereonet(hole: Hole) -> Drawing | None:
    """With the hole's direction, since a hole seldom meets the joints that run along it."""
    if not (joints := [joint for _, joint in hole.fractures if joint.dip_deg is not None]):
        return None
    net, names = _net(), sorted({joint.set for joint in joints} - {""})
    colours = dict(zip(names, SET_COLOURS, strict=False)) | {"": MUTED if names else ACCENT}
    for joint in joints:
        pole = _pole(joint.dip_deg or 0, joint.dip_direction_deg or 0)
        net.diamond(Paint(colours[joint.set], "#ffffff", 0.4, layer=2), *pole, 2.8)
    for line, name in enumerate(names):
        x, y = _pole(*mean_of([joint for joint in joints if joint.set == name])[:2])
        net.add(MEAN, (x - 5, y), (x + 5, y), (x, y), (x, y - 5), (x, y + 5))
        net.diamond(Paint(colours[name]), 10, 6 + 9 * line, 2.8)
        net.text(Font(7.5), 16, 6 + 9 * line, name)
    for _, plunge_deg, azimuth_deg in hole.course[:1]:
        x, y = projected(azimuth_deg or 0, plunge_deg)
        net.box(AXIS, x - 2.5, y - 2.5, x + 2.5, y + 2.5)
    net.text(Font(8, MUTED), 7, 2 * MIDDLE - 6, f"n = {len(joints):,}")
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
