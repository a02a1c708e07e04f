"""Trays written as text, one pixel to the millimetre, and logs of them."""

from pathlib import Path

from lithoscope.drillcore.corrections.correction import Correction
from lithoscope.drillcore.logbook import Logbook
from lithoscope.drillcore.measured import Shot
from lithoscope.drillcore.placing.names import place_from_name
from lithoscope.drillcore.records.drilling import Drilling, Run
from lithoscope.drillcore.records.options import LogOptions
from lithoscope.drillcore.records.tray import Break, Row, Span, Tray

KINDS = {"r": "rubble", "b": "block", "e": "empty"}
FULL = ("s400 s590 e10", "e20 s500 s460 e20", "e20 s300 s660 e20")


def row(text, index=0, length=1000, diameter=60):
    """Lengths in mm of s(olid), r(ubble), b(lock, @depth) and e(mpty).

    Solid may instead be u(nsound), or follow a m(echanical), a ? doubtful or an x marked break.
    """
    spans, breaks, at = [], [], 0.0
    for word in text.split():
        size, _, depth = word[1:].partition("@")
        kind, end = KINDS.get(word[0], "solid"), at + float(size) / length
        if kind == "solid" and spans and spans[-1].kind == "solid":
            origin = "mechanical" if word[0] == "m" else "natural"
            breaks.append(Break(at, 0.55 if word[0] == "?" else 1, origin, marked=word[0] == "x"))
        spans.append(
            Span(at, min(1, end), kind, sound=word[0] != "u", depth_m=float(depth) if depth else None)
        )
        at = end
    y = 100 + 100 * index
    return Row((50, y), (50 + length, y), diameter, tuple(spans), tuple(breaks))


def tray(*rows, length=1000):
    return Tray((length + 100, 100 * len(rows) + 100), tuple(row(r, i, length) for i, r in enumerate(rows)))


def logbook(photos, runs=(), intervals=(), same=(), drilling=None, **options):
    """`photos` maps names to trays or their rows; those in `same` are one picture. Runs are of hole BH1."""
    options = LogOptions(**({"row_length_m": 1} if "diameter_mm" not in options else {}) | options)
    trays = {name: rows if isinstance(rows, Tray) else tray(*rows) for name, rows in photos.items()}
    places = {name: place_from_name(Path(name).name, Path(name).parts[:-1], options.units) for name in photos}
    shots = [
        Shot(name, name, places[name], "same" if name in same else name, name.encode()) for name in photos
    ]
    tables = [{"bh 1": tuple(Run(*line) for line in table)} if table else {} for table in (runs, intervals)]
    return Logbook(shots, trays, options, drilling or Drilling(*tables))


def log_of(photos, corrected=None, **more):
    changes = (corrected or {}).items()
    return logbook(photos, **more).log({n: Correction(digest=n, photo=n, **change) for n, change in changes})


def depths(log):
    return [(line.from_m, line.to_m) for line in log.intervals if line.from_m is not None]


def values(log, index):
    found = (getattr(line, index) for line in log.intervals)
    return [round(value, 1) if isinstance(value, float) else value for value in found]


def zones(log, code="NR"):
    return [(round(zone.from_m, 3), round(zone.to_m, 3)) for zone in log.zones if zone.code == code]


def blamed(log):
    return sorted({problem.file for problem in log.problems})
