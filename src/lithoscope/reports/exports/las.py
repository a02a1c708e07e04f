"""One hole as a LAS 2.0 file: each interval's values, repeated at a constant step."""

import textwrap
from collections.abc import Iterator
from datetime import date

from lithoscope import __version__
from lithoscope.drillcore.records.log import CoreLog
from lithoscope.reports.core.holes import Hole
from lithoscope.reports.core.statements import review_status
from lithoscope.reports.exports.ascii_names import ascii_text, origin_note

NULL = -999.25
STEPS_PER_M = 100
# A mnemonic and its unit, the interval's field, and a description.
CURVES = (
    ("TCR.%", "tcr", "Total core recovery"),
    ("SCR.%", "scr", "Solid core recovery"),
    ("RQD.%", "rqd", "Rock quality designation"),
    ("RQD_LOW.%", "rqd_low", "Lowest RQD that the doubts allow"),
    ("RQD_HIGH.%", "rqd_high", "Highest RQD that the doubts allow"),
    ("FF.1/m", "fractures_per_m", "Natural fractures per metre"),
    ("REVIEWED.", "reviewed", "1 where a person reviewed the interval, else 0"),
)


def las_text(log: CoreLog, hole: Hole, ascii_name: str, notice: str | None = None) -> str:
    first, end = (round(depth_m * STEPS_PER_M) for depth_m in hole.reach)
    last = max(first, end - 1)
    notes = [notice, review_status(log), f"Model: {log.model}", *log.conventions]
    notes.append("A sample holds the values of the interval that lies just below its depth.")
    if ascii_name != hole.name:
        notes.append(origin_note(hole.name))
    lines = [
        "~Version",
        _item("VERS.", "2.0", "CWLS log ASCII standard, version 2.0"),
        _item("WRAP.", "NO", "One line per depth step"),
        "~Well",
        _item("STRT.M", f"{first / STEPS_PER_M:.2f}", "First depth"),
        _item("STOP.M", f"{last / STEPS_PER_M:.2f}", "Last depth"),
        _item("STEP.M", 1 / STEPS_PER_M, "Step"),
        _item("NULL.", NULL, "Not measured"),
        _item("COMP.", _value(log.project.client), "Company"),
        _item("WELL.", ascii_name, "Well"),
        _item("FLD.", _value(log.project.name), "Field"),
        _item("LOC.", _value(log.project.location), "Location"),
        _item("CTRY.", "", "Country"),
        _item("SRVC.", f"Lithoscope {__version__}", "Service company"),
        _item("DATE.", date.today(), "Date"),
        _item("UWI.", ascii_name, "Unique well identifier"),
        "~Curve",
        _item("DEPT.M", "", "Depth along the hole"),
        *(_item(mnemonic, "", description) for mnemonic, _, description in CURVES),
        "~Other",
        *(line for note in notes if note for line in _wrapped(note)),
        "~ASCII",
        *_samples(hole, first, last),
    ]
    return "\r\n".join(lines) + "\r\n"


def _item(mnemonic: str, value: object, description: str) -> str:
    return f"{mnemonic:<12} {value!s:<20} : {description}"


def _value(text: str) -> str:
    """A colon would end it."""
    return ascii_text(text).replace(":", ",")


def _wrapped(note: str) -> list[str]:
    # A tilde that starts a line would start a section.
    return textwrap.wrap(ascii_text(note).replace("~", r"\x7e"), 200, break_on_hyphens=False)


def _samples(hole: Hole, first: int, last: int) -> Iterator[str]:
    cells = [f" {NULL}" * len(CURVES)] * (last + 1 - first)
    for reach, interval in hole.intervals:
        top, base = (round(depth_m * STEPS_PER_M) - first for depth_m in reach)
        values = (getattr(interval, field) for _, field, _ in CURVES)
        cells[top:base] = ["".join(f" {NULL if v is None else v:7.2f}" for v in values)] * (base - top)
    return (f"{step / STEPS_PER_M:8.2f}{values}" for step, values in enumerate(cells, first))
