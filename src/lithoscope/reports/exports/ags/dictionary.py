"""The groups and headings that are written, in the standard's order."""

from typing import NamedTuple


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
