"""The log as an AGS 4.1.1 file."""

import csv
import io
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from lithoscope import __version__
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.reports.core.holes import Hole, review_status
from lithoscope.reports.core.spacings import spacings_of
from lithoscope.reports.exports.ascii_names import ascii_names, ascii_text, origin_note
from lithoscope.reports.page import number

Row = Sequence[object]


class Heading(NamedTuple):
    """`declared` describes a heading that the standard dictionary lacks."""

    name: str
    type: str = "X"
    unit: str = ""
    declared: str = ""


def _depths(*names: str) -> list[Heading]:
    return [Heading("LOCA_ID", "ID"), *(Heading(name, "2DP", "m") for name in names)]


GROUPS = {
    "PROJ": [Heading("PROJ_ID", "ID"), Heading("PROJ_MEMO")],
    "TRAN": [
        Heading("TRAN_ISNO"),
        Heading("TRAN_DATE", "DT", "yyyy-mm-dd"),
        *(Heading(f"TRAN_{name}") for name in ("PROD", "STAT", "DESC", "AGS", "RECV", "DLIM", "RCON", "REM")),
    ],
    "DICT": [
        Heading("DICT_TYPE", "PA"),
        Heading("DICT_GRP"),
        Heading("DICT_HDNG"),
        Heading("DICT_STAT", "PA"),
        Heading("DICT_DTYP", "PT"),
        Heading("DICT_DESC"),
        Heading("DICT_UNIT", "PU"),
    ],
    "ABBR": [Heading("ABBR_HDNG"), Heading("ABBR_CODE"), Heading("ABBR_DESC")],
    "TYPE": [Heading("TYPE_TYPE"), Heading("TYPE_DESC")],
    "UNIT": [Heading("UNIT_UNIT"), Heading("UNIT_DESC")],
    "LOCA": [Heading("LOCA_ID", "ID"), Heading("LOCA_REM")],
    "CORE": [
        *_depths("CORE_TOP", "CORE_BASE"),
        *(Heading(name, "0DP", "%") for name in ("CORE_PREC", "CORE_SREC", "CORE_RQD")),
        Heading("CORE_DIAM", "0DP", "mm"),
        Heading("CORE_REM"),
        Heading("CORE_RQDL", "0DP", "%", "Lowest RQD that the doubtful breaks and pieces allow"),
        Heading("CORE_RQDH", "0DP", "%", "Highest RQD that the doubtful breaks and pieces allow"),
        Heading("CORE_REVD", "YN", "", "Interval reviewed by a person"),
    ],
    "FRAC": [
        *_depths("FRAC_FROM", "FRAC_TO"),
        Heading("FRAC_SET"),
        *(Heading(name, "XN", "mm") for name in ("FRAC_IMAX", "FRAC_IAVE", "FRAC_IMIN")),
        Heading("FRAC_FI", "XN"),
        Heading("FRAC_REM"),
    ],
    "DISC": [
        *_depths("DISC_TOP", "DISC_BASE"),
        Heading("FRAC_SET"),
        Heading("DISC_NUMB"),
        Heading("DISC_TYPE", "PA"),
        Heading("DISC_DIP", "X", "deg"),
        Heading("DISC_DIR", "X", "deg"),
        Heading("DISC_JRC", "0DP"),
        Heading("DISC_APT", "XN", "mm"),
        Heading("DISC_ALPH", "0DP", "deg", "Alpha: acute angle between the fracture and the core axis"),
        Heading("DISC_BETA", "0DP", "deg", "Beta: clockwise from the reference line to the down-hole apex"),
        Heading("DISC_GAP", "1DP", "mm", "Width of the gap in the tray; not the aperture in the ground"),
    ],
}
ABBREVIATIONS = [
    ("DICT_TYPE", "HEADING", "Flag to indicate definition is a HEADING"),
    ("DICT_STAT", "OTHER", "Other field"),
    ("DISC_TYPE", "Fracture", "Natural fracture, of a kind not determined"),
]
TYPES = {
    **{f"{places}DP": f"Value with {places} decimal places" for places in range(3)},
    **{"DT": "Date", "ID": "Unique identifier", "X": "Text", "XN": "Text or number", "YN": "Yes or no"},
    **{"PA": "Text listed in ABBR", "PT": "Text listed in TYPE", "PU": "Text listed in UNIT"},
}
UNITS = {"%": "percent", "deg": "degree", "m": "metre", "mm": "millimetre", "yyyy-mm-dd": "year month day"}
BASES = {"run": "Drill run", "photo": "Core box", "length": "Fixed interval", "table": "Given interval"}
UNSTATED = "Not stated"


def ags_text(log: CoreLog, holes: Sequence[Hole], notice: str | None = None) -> str:
    names = ascii_names(hole.name for hole in holes)
    tables: dict[str, list[Row]] = {
        "PROJ": [(UNSTATED, notice)],
        "TRAN": [_transmission(log)],
        "DICT": list(_declarations()),
        "ABBR": list(ABBREVIATIONS),
        "TYPE": list(TYPES.items()),
        "UNIT": list(UNITS.items()),
        "LOCA": [(names[h.name], None if names[h.name] == h.name else origin_note(h.name)) for h in holes],
    }
    for group, rows_of in (("CORE", _core), ("FRAC", _spacing), ("DISC", _discontinuities)):
        tables[group] = [(names[hole.name], *row) for hole in holes for row in rows_of(hole)]
    return "\r\n".join(_group(group, rows) for group, rows in tables.items() if rows)


def _transmission(log: CoreLog) -> Row:
    remarks = " ".join((f"Model: {log.model.rstrip('.')}.", *log.conventions))
    producer = f"Lithoscope {__version__}"
    return "1", date.today(), producer, "Draft", review_status(log), "4.1.1", UNSTATED, "|", "+", remarks


def _declarations() -> Iterator[Row]:
    for group, headings in GROUPS.items():
        for name, kind, unit, declared in headings:
            if declared:
                yield "HEADING", group, name, "OTHER", kind, declared, unit


def _core(hole: Hole) -> Iterator[Row]:
    for reach, interval in hole.intervals:
        if _has_length(*reach):
            indices = interval.tcr, interval.scr, interval.rqd, interval.diameter_mm
            remark = f"{BASES[interval.basis]}{', in part' * interval.partial}; "
            remark += "reviewed" if interval.reviewed else "not reviewed"
            flag = "Y" if interval.reviewed else "N"
            yield *reach, *indices, remark, interval.rqd_low, interval.rqd_high, flag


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


def _discontinuities(hole: Hole) -> Iterator[Row]:
    natural = [(reach, fracture) for reach, fracture in hole.fractures if fracture.origin == "natural"]
    for count, (reach, joint) in enumerate(natural, 1):
        direction = joint.dip_direction_deg and round(joint.dip_direction_deg) % 360
        in_ground = _text(joint.dip_deg), _text(direction), joint.jrc, None
        yield *reach, "ALL", count, "Fracture", *in_ground, joint.alpha_deg, joint.beta_deg, joint.gap_mm


def _has_length(top_m: float, base_m: float) -> bool:
    """AGS depths are whole centimetres, and they are keys."""
    return number(top_m, 2) != number(base_m, 2)


def _text(value: float | None, decimals: int = 0) -> str:
    return "" if value is None else number(value, decimals)


def _group(group: str, rows: Sequence[Row]) -> str:
    names, types, units, _ = zip(*GROUPS[group], strict=True)
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows((("GROUP", group), ("HEADING", *names), ("UNIT", *units), ("TYPE", *types)))
    writer.writerows(("DATA", *map(_cell, row, types)) for row in rows)
    return text.getvalue()


def _cell(value: object, kind: str) -> str:
    if isinstance(value, int | float) and kind.endswith("DP"):
        return number(value, int(kind[0]))
    return "" if value is None else ascii_text(str(value))
