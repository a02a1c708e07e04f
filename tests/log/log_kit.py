"""Trays written as text, one pixel to the millimetre, and logs of them."""

from pathlib import Path

from lithoscope.drillcore.pipeline import work_out
from lithoscope.drillcore.placing.names import read_names
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.drilling import Drilling, Run
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.tray import Break, Cross, Marker, Row, Span, Tray

KINDS = {"r": "rubble", "b": "block", "e": "empty"}
MARKERS = {"T": "run", "S": "sample", "W": "mark"}
FULL = ("s400 s590 e10", "e20 s500 s460 e20", "e20 s300 s660 e20")


def row(text, index=0, length=1000, diameter=60):
    """Lengths in mm of s(olid), r(ubble), b(lock) and e(mpty).

    Solid may instead be u(nsound), or follow a m(echanical), n(atural), ? doubtful, x faintly or X clearly
    marked break. A run T(ag), S(ample ticket) or W(ritten mark) lies that many mm further on and takes no
    length. A block or a marker may have a reviewer's @depth, or =text.
    """
    spans, breaks, markers, crosses, at = [], [], [], [], 0.0
    for word in text.split():
        (word, _, writing) = word.partition("=")
        size, _, depth = word[1:].partition("@")
        kind, end = KINDS.get(word[0], "solid"), at + float(size or 0) / length
        if word[0] in MARKERS or depth or writing:
            place = end if word[0] in MARKERS else (at + end) / 2
            depth_m = float(depth) if depth else None
            markers.append(Marker(place, MARKERS.get(word[0], "run"), text=writing, depth_m=depth_m))
        if word[0] in MARKERS:
            continue
        if kind == "solid" and spans and spans[-1].kind == "solid":
            breaks.append(Break(at, 0.55 if word[0] == "?" else 1))
        if word[0] in "xX":
            crosses += [Cross(at + side / length, 0.9 if word[0] == "X" else 0.3) for side in (-2, 2)]
        origin = {"m": "mechanical", "n": "natural"}.get(word[0])
        spans.append(Span(at, min(1, end), kind, sound=word[0] != "u", origin=origin))
        at = end
    y, found = 100 + 100 * index, {"markers": tuple(markers), "crosses": tuple(crosses)}
    return Row((50, y), (50 + length, y), diameter, tuple(spans), tuple(breaks), **found)


def tray(*rows, length=1000):
    return Tray((length + 100, 100 * len(rows) + 100), tuple(row(r, i, length) for i, r in enumerate(rows)))


def job_of(photos, runs=(), intervals=(), same=(), drilling=None, **options):
    """`photos` maps names to trays or their rows; those in `same` are one picture. Runs are of hole BH1."""
    options = LogOptions(**({"row_length_m": 1} if "diameter_mm" not in options else {}) | options)
    trays = {name: rows if isinstance(rows, Tray) else tray(*rows) for name, rows in photos.items()}
    places = dict(
        zip(photos, read_names([Path(name).parts for name in photos], options.units)[0], strict=True)
    )
    read = [Photo(n, Path(n), n, "same" if n in same else n, Path(), places[n], trays[n]) for n in photos]
    tables = [{"bh 1": tuple(Run(*line) for line in table)} if table else {} for table in (runs, intervals)]
    return read, drilling or Drilling(*tables), options


def log_of(photos, corrected=None, **more):
    read, drilling, options = job_of(photos, **more)
    corrections = {n: Correction(digest=n, photo=n, **change) for n, change in (corrected or {}).items()}
    return work_out(read, corrections, drilling, options)


def depths(log):
    return [(line.from_m, line.to_m) for line in log.intervals if line.from_m is not None]


def values(log, index):
    found = (getattr(line, index) for line in log.intervals)
    return [round(value, 1) if isinstance(value, float) else value for value in found]


def zones(log, code="NR"):
    return [(round(zone.from_m, 3), round(zone.to_m, 3)) for zone in log.zones if zone.code == code]


def blamed(log):
    return sorted({problem.file for problem in log.problems})
