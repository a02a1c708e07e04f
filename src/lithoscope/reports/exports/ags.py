"""A log as an AGS4 file."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from statistics import median, mode
from typing import NamedTuple

from lithoscope import __version__
from lithoscope.drillcore.indices.ratings import spacing_rating
from lithoscope.drillcore.records.log import CoreLog, Interval
from lithoscope.drillcore.records.site import Coded, codes_in
from lithoscope.reports.core.holes import Hole, Reach, within
from lithoscope.reports.core.rock_mass import attitude
from lithoscope.reports.core.statements import limits_of, review_status, signatures, status_of, tcr_range
from lithoscope.reports.exports.ascii_names import ascii_names, ascii_text, origin_note
from lithoscope.reports.page import number

# The groups that describe the file itself, and the text of them all.

UNSTATED = "Not stated"
HEADING, OTHER = Coded("HEADING", "Flag to indicate definition is a HEADING"), Coded("OTHER", "Other field")


def ags_text(log: CoreLog, holes: Sequence[Hole], notice: str | None = None) -> str:
    names, job = ascii_names(hole.name for hole in holes), log.project
    tables: dict[str, list[Row]] = {
        "PROJ": [
            (job.id or UNSTATED, job.name, job.location, job.client, job.contractor, job.engineer, notice)
        ],
        "TRAN": [_transmission(log, holes)],
        "DICT": list(_declarations()),
        "TYPE": list(TYPES.items()),
        "UNIT": list(UNITS.items()),
        "LOCA": [
            (names[h.name], *location(h, origin_note(h.name) * (names[h.name] != h.name))) for h in holes
        ],
    }
    for group, rows_of in DOWN_HOLE.items():
        tables[group] = [(names[hole.name], *row) for hole in holes for row in rows_of(hole)]
    tables["ABBR"] = _abbreviations(tables)
    return "\r\n".join(_group(group, tables[group]) for group in GROUPS if tables[group])


def _transmission(log: CoreLog, holes: Sequence[Hole]) -> Row:
    job, program = log.project, f"Lithoscope {__version__}"
    signed = (f"{role} {name}." for role, name in signatures(log).items() if name)
    model = f"{program}. Model: {log.model.rstrip('.')}."
    remarks = " ".join(dict.fromkeys((*signed, *limits_of(log, holes), model, *log.conventions)))
    issue = job.revision or "1", date.today(), job.contractor or program, status_of(log), review_status(log)
    return *issue, "4.1.1", job.client or job.engineer or UNSTATED, "|", "+", remarks


def _declarations() -> Iterator[Row]:
    for group, headings in GROUPS.items():
        for name, kind, unit, declared in headings:
            if declared:
                yield (HEADING,), group, name, (OTHER,), kind, declared, unit


def _abbreviations(tables: Mapping[str, Sequence[Row]]) -> list[Row]:
    """Those that the other groups use."""
    meanings = {
        (heading.name, ascii_text(each.code)): each.meaning
        for group, rows in tables.items()
        for row in rows
        for heading, cell in zip(GROUPS[group], row, strict=True)
        if isinstance(cell, tuple)
        for each in cell
    }
    return [(*key, meaning) for key, meaning in meanings.items()]


def _group(group: str, rows: Sequence[Row]) -> str:
    names, types, units, _ = zip(*GROUPS[group], strict=True)
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows((("GROUP", group), ("HEADING", *names), ("UNIT", *units), ("TYPE", *types)))
    writer.writerows(("DATA", *map(_cell, row, types, strict=True)) for row in rows)
    return text.getvalue()


def _cell(value: object, kind: str) -> str:
    if isinstance(value, tuple):
        return "+".join(ascii_text(each.code) for each in value)
    if isinstance(value, int | float) and kind.endswith("DP"):
        return number(value, int(kind[0]))
    return "" if value is None else ascii_text(str(value))


# The groups and headings that are written, in the standard's order.


class Heading(NamedTuple):
    """`declared` describes a heading that the standard dictionary lacks."""

    name: str
    type: str = "X"
    unit: str = ""
    declared: str = ""


def _each(names: str, kind: str = "X", unit: str = "") -> list[Heading]:
    return [Heading(name, kind, unit) for name in names.split()]


def _depths(names: str) -> list[Heading]:
    return [Heading("LOCA_ID", "ID"), *_each(names, "2DP", "m")]


GROUPS = {
    "PROJ": [Heading("PROJ_ID", "ID"), *_each("PROJ_NAME PROJ_LOC PROJ_CLNT PROJ_CONT PROJ_ENG PROJ_MEMO")],
    "TRAN": [
        Heading("TRAN_ISNO"),
        Heading("TRAN_DATE", "DT", "yyyy-mm-dd"),
        *_each("TRAN_PROD TRAN_STAT TRAN_DESC TRAN_AGS TRAN_RECV TRAN_DLIM TRAN_RCON TRAN_REM"),
    ],
    "DICT": [
        Heading("DICT_TYPE", "PA"),
        *_each("DICT_GRP DICT_HDNG"),
        Heading("DICT_STAT", "PA"),
        Heading("DICT_DTYP", "PT"),
        Heading("DICT_DESC"),
        Heading("DICT_UNIT", "PU"),
    ],
    "ABBR": _each("ABBR_HDNG ABBR_CODE ABBR_DESC"),
    "TYPE": _each("TYPE_TYPE TYPE_DESC"),
    "UNIT": _each("UNIT_UNIT UNIT_DESC"),
    "LOCA": [
        Heading("LOCA_ID", "ID"),
        Heading("LOCA_TYPE", "PA"),
        *_each("LOCA_NATE LOCA_NATN", "2DP", "m"),
        Heading("LOCA_GREF", "PA"),
        Heading("LOCA_GL", "2DP", "m"),
        Heading("LOCA_REM"),
        Heading("LOCA_FDEP", "2DP", "m"),
        *_each("LOCA_STAR LOCA_ENDD", "DT", "yyyy-mm-dd"),
        Heading("LOCA_NATD"),
    ],
    "HORN": [*_depths("HORN_TOP HORN_BASE"), *_each("HORN_ORNT HORN_INCL", "0DP", "deg")],
    "GEOL": [
        *_depths("GEOL_TOP GEOL_BASE"),
        Heading("GEOL_DESC"),
        *_each("GEOL_LEG GEOL_GEOL", "PA"),
        *_each("GEOL_FORM GEOL_REM"),
    ],
    "CORE": [
        *_depths("CORE_TOP CORE_BASE"),
        *_each("CORE_PREC CORE_SREC CORE_RQD", "0DP", "%"),
        Heading("CORE_DIAM", "0DP", "mm"),
        Heading("CORE_REM"),
        Heading("CORE_RQDL", "0DP", "%", "Lowest RQD that the doubtful breaks and pieces allow"),
        Heading("CORE_RQDH", "0DP", "%", "Highest RQD that the doubtful breaks and pieces allow"),
        Heading("CORE_REVD", "YN", "", "Interval reviewed by a person"),
    ],
    "FRAC": [
        *_depths("FRAC_FROM FRAC_TO"),
        Heading("FRAC_SET"),
        *_each("FRAC_IMAX FRAC_IAVE FRAC_IMIN", "XN", "mm"),
        Heading("FRAC_FI", "XN"),
        Heading("FRAC_REM"),
    ],
    "DISC": [
        *_depths("DISC_TOP DISC_BASE"),
        *_each("FRAC_SET DISC_NUMB"),
        Heading("DISC_TYPE", "PA"),
        *_each("DISC_DIP DISC_DIR", "X", "deg"),
        Heading("DISC_RGH"),
        Heading("DISC_JRC", "0DP"),
        Heading("DISC_APT", "XN", "mm"),
        *_each("DISC_INFM DISC_REM"),
        Heading("DISC_ALPH", "0DP", "deg", "Alpha: acute angle between the fracture and the core axis"),
        Heading("DISC_ALSD", "0DP", "deg", "Standard deviation of alpha"),
        Heading("DISC_BETA", "0DP", "deg", "Beta: clockwise from the reference line to the down-hole apex"),
        Heading("DISC_GAP", "1DP", "mm", "Width of the gap in the tray; not the aperture in the ground"),
    ],
}
TYPES = {
    **{f"{places}DP": f"Value with {places} decimal places" for places in range(3)},
    **{"DT": "Date", "ID": "Unique identifier", "X": "Text", "XN": "Text or number", "YN": "Yes or no"},
    **{"PA": "Text listed in ABBR", "PT": "Text listed in TYPE", "PU": "Text listed in UNIT"},
}
UNITS = {"%": "percent", "deg": "degree", "m": "metre", "mm": "millimetre", "yyyy-mm-dd": "year month day"}


# A hole's rows in each group, less its name. A cell of type PA holds `Coded` abbreviations.

Row = Sequence[object]

BASES = {"run": "Drill run", "photo": "Core box", "length": "Fixed interval", "table": "Given interval"}
FRACTURE = (Coded("Fracture", "Natural fracture, of a kind not determined"),)


def location(hole: Hole, remark: str) -> Row:
    at = hole.collar
    place = at.easting_m, at.northing_m, at.grid, at.level_m
    return at.method, *place, remark, at.final_depth_m, at.started, at.ended, at.datum


def _orientation(hole: Hole) -> Iterator[Row]:
    bases_m = [*(top_m for top_m, _, _ in hole.course[1:]), hole.end_m or hole.reach.base_m]
    for (top_m, plunge_deg, azimuth_deg), base_m in zip(hole.course, bases_m, strict=False):
        if _has_length(top_m, base_m):
            yield top_m, base_m, azimuth_deg and round(azimuth_deg) % 360, plunge_deg


def _geology(hole: Hole) -> Iterator[Row]:
    for reach, each in hole.strata:
        if _has_length(*reach):
            formation = each.name if each.description else ""
            yield (
                *reach,
                each.description or each.name,
                each.legend,
                each.geology,
                formation,
                "Soil" * each.soil,
            )


def _core(hole: Hole) -> Iterator[Row]:
    for reach, interval in hole.intervals:
        if _has_length(*reach):
            indices = interval.tcr, interval.scr, interval.rqd, interval.diameter_mm
            flag = "Y" if interval.reviewed else "N"
            yield *reach, *indices, "; ".join(_remarks(interval)), interval.rqd_low, interval.rqd_high, flag


def _remarks(interval: Interval) -> Iterator[str]:
    yield f"{BASES[interval.basis]}{', in part' * interval.partial}"
    if interval.soil:
        yield "in soil"
    if unsure := tcr_range(interval):
        yield f"TCR is an estimate, range {unsure} %"
    yield "reviewed" if interval.reviewed else "not reviewed"


def _spacing(hole: Hole) -> Iterator[Row]:
    """Set ALL is each interval's natural fractures; sets NI and NR are the zones within the intervals."""
    for (reach, interval), spacings_mm in zip(hole.intervals, spacings_of(hole), strict=True):
        if _has_length(*reach):
            spacings = [*map(_text, spacings_mm)] if spacings_mm else [interval.fracture_code or ""] * 3
            index = interval.fracture_code or _text(interval.fractures_per_m, 1)
            yield *reach, "ALL", *spacings, index, "In solid core, along the hole"
    for reach, code in hole.zones:
        if _has_length(*reach):
            yield *reach, code, code, code, code, code, "Non-intact" if code == "NI" else "No recovery"
    for each in hole.sets:
        remark = f"Joint set at {attitude(each.dip, each.dip_direction)}; mean true spacing, after Terzaghi"
        yield each.from_m, each.to_m, each.set, None, _text(each.spacing_mm), None, None, remark


def _discontinuities(hole: Hole) -> Iterator[Row]:
    for count, (reach, joint) in enumerate(hole.fractures, 1):
        kind = codes_in(joint.type[:1].upper() + joint.type[1:], {}) or FRACTURE
        direction = joint.dip_direction_deg and round(joint.dip_direction_deg) % 360
        in_ground = _text(joint.dip_deg), _text(direction), joint.roughness, joint.jrc, None, joint.infill
        in_core = joint.alpha_deg, joint.alpha_sd_deg, joint.beta_deg, joint.gap_mm
        yield *reach, joint.set or "ALL", count, kind, *in_ground, joint.remark, *in_core


def _has_length(top_m: float, base_m: float) -> bool:
    """AGS depths are whole centimetres, and they are keys."""
    return round(top_m, 2) < round(base_m, 2)


def _text(value: float | None, decimals: int = 0) -> str:
    return "" if value is None else number(value, decimals)


DOWN_HOLE = {
    "HORN": _orientation,
    "GEOL": _geology,
    "CORE": _core,
    "FRAC": _spacing,
    "DISC": _discontinuities,
}


# The largest, modal and smallest fracture spacing, which AGS4 asks for in place of a mean.


def spacings_of(hole: Hole) -> Iterator[tuple[float, float, float] | None]:
    """For each interval, in mm, over the sticks that reach into it.

    The mode is the median spacing within the commonest spacing class.
    """
    sticks = _sticks(hole)
    for reach, _ in hole.intervals:
        if lengths_mm := [length_mm for _, length_mm in within(sticks, reach)]:
            commonest = mode(map(spacing_rating, sorted(lengths_mm)))
            modal_mm = median(length for length in lengths_mm if spacing_rating(length) == commonest)
            yield max(lengths_mm), modal_mm, min(lengths_mm)
        else:
            yield None


def _sticks(hole: Hole) -> list[tuple[Reach, float]]:
    """Solid core from one natural break to the next, and its length."""
    sticks: list[tuple[Reach, float]] = []
    for reach, piece in hole.pieces:
        if piece.kind == "solid":
            above, above_mm = sticks.pop() if piece.joined and sticks else (reach, 0)
            sticks.append((Reach(above.top_m, reach.base_m), above_mm + piece.length_mm))
    return sticks
