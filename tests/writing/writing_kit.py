"""Jobs whose photos' writing is typed, as the text reader would give it. A box holds 2.93 m of rock."""

from dataclasses import replace

from log.log_kit import FULL, job_of

from lithoscope.drillcore.identifying import identify
from lithoscope.drillcore.pipeline import work_out
from lithoscope.drillcore.records.reading import Line, Ruler, Writing

OTHER_ROCK = ("s150 s600 s230 e20", "s250 s130 s600 e20", "s700 s110 s160 e30")
HALF_FULL = ("s400 s590 e10", "s450 e550")


def board(text, others=()):
    """Semicolons part its lines, and a tab its two columns. `others` are readings of the last line."""
    lines = [
        Line(cell, (300 + 300 * column, 30 * number), (300 + 300 * column + 12 * len(cell), 30 * number), 24)
        for number, line in enumerate(text.split("; "))
        for column, cell in enumerate(line.split("\t"))
        if cell
    ]
    return Writing((*lines[:-1], *(replace(line, others=tuple(others)) for line in lines[-1:])))


def ruler(per_px=0.1, step=10, count=10, unit=""):
    """Along the rows of `log_kit`, which are 1,000 px long. The default is in centimetres."""
    values = tuple(step * number for number in range(1, count + 1))
    return Writing(ruler=Ruler(values, tuple((50 + value / per_px, 400) for value in values), unit))


def log_with(writings, rows=None, corrections=None, known=(), hole=None, **options):
    """`writings` is a list, for a camera's names, or maps names to them. `rows` are by their order."""
    if not isinstance(writings, dict):
        writings = {f"IMG_{700 + number}.JPG": writing for number, writing in enumerate(writings)}
    trays = {name: (rows or {}).get(number, FULL) for number, name in enumerate(writings)}
    photos, drilling, options = job_of(trays, **options)
    typed = [board(each) if isinstance(each, str) else each for each in writings.values()]
    photos = [replace(photo, writing=writing) for photo, writing in zip(photos, typed, strict=True)]
    if hole:
        photos, known = [replace(photo, place=replace(photo.place, hole=hole)) for photo in photos], None
    photos, options, problems = identify(photos, corrections or {}, options, known)
    log = work_out(photos, corrections or {}, drilling, options)
    in_turn = sorted(log.photos, key=lambda photo: list(writings).index(photo.name))
    return replace(log, photos=tuple(in_turn), problems=(*problems, *log.problems))


def ends(log):
    return [(photo.from_m, photo.to_m) if photo.has_depths else None for photo in log.photos]


def said(log):
    return " ".join(problem.problem for problem in log.problems)
