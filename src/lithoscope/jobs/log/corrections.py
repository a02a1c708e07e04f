"""What a new run keeps of a review: corrections, acceptances, and accepted trays' depths."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from lithoscope.drillcore.corrections.stored import (
    FOLDER,
    carried_over,
    corrections_in,
    read_corrections,
    read_tables,
)
from lithoscope.drillcore.depth.columns import columns_of
from lithoscope.drillcore.depth.footings import footings_in
from lithoscope.drillcore.depth.ties import tie
from lithoscope.drillcore.indices.acceptance import figures_of
from lithoscope.drillcore.pipeline import settle
from lithoscope.drillcore.reading.likeness import pictures_of
from lithoscope.drillcore.records.correction import Correction
from lithoscope.drillcore.records.footing import Footing
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.reading import Reading
from lithoscope.errors import Problem
from lithoscope.jobs.log.store import JobFile, LogJob, jobs_in, photos_of, readings_in
from lithoscope.store import Damaged


@dataclass
class Followed:
    """`moved` has the old digests of the corrections that have found their picture in another file."""

    corrections: dict[str, Correction]
    moved: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def forget_moved(self, out: Path) -> None:
        """Only once the new log stands, since the old one needs them."""
        for digest in self.moved:
            corrections_in(out).path(digest).unlink()


def follow_pictures(out: Path, readings: Mapping[str, Reading]) -> Followed:
    """Store each correction for the file that now holds its picture."""
    found = Followed(read_corrections(out))
    if not (strays := [each for digest, each in found.corrections.items() if digest not in readings]):
        return found
    known = {**readings, **_old_readings(out, strays)}
    pictures = pictures_of({digest: reading.thumbnail for digest, reading in known.items()})
    files = {pictures[digest]: digest for digest in readings}
    for stray in strays:
        digest = files.get(pictures.get(stray.digest, ""), "")
        own = found.corrections.get(digest)
        if own and _holds(own, stray):
            found.moved.append(stray.digest)
        elif digest and (own is None or _holds(stray, own)):
            sizes_px = (known[each].tray.size_px for each in (stray.digest, digest))
            found.corrections[digest] = carried_over(stray, digest, *sizes_px)
            corrections_in(out).put(digest, found.corrections[digest])
            found.moved.append(stray.digest)
        else:
            cause = f"Its corrections in {FOLDER}/{stray.digest}.json fit no photo here, and are not used."
            found.problems.append(Problem(stray.photo, f"{cause} Log the photo too, or move that file away."))
    return found


def _old_readings(out: Path, strays: Sequence[Correction]) -> dict[str, Reading]:
    store = readings_in(out)
    keys = {key.partition("-")[0]: key for key in store.keys()}  # noqa: SIM118
    found = ((stray.digest, store.recall(keys[stray.digest])) for stray in strays if stray.digest in keys)
    return {digest: reading for digest, reading in found if reading}


def _holds(later: Correction, earlier: Correction) -> bool:
    """A correction gives way only to one whose record shows all of its edits."""
    return bool(earlier.changes) and earlier.changes == later.changes[: len(earlier.changes)]


def last_job(out: Path) -> LogJob | None:
    """The job that a new one will replace, once its acceptances have their numbers."""
    if last := jobs_in(out).recall("log"):
        last = replace(last, reviewed=read_tables(out))
        with suppress(Damaged):
            record_accepted_figures(out, last)
    return last


def record_accepted_figures(out: Path, job: LogJob, photos: Sequence[Photo] = ()) -> None:
    """Version 1 did not keep the numbers that were accepted. They are those of the job that was reviewed."""
    corrections = read_corrections(out)
    bare = {
        digest for digest, found in corrections.items() if found.accepted and found.accepted_figures is None
    }
    if bare.intersection(file.digest for file in job.files):
        log = job.log(photos or photos_of(out, job), corrections)
        for photo in (photo for photo in log.photos if photo.digest in bare and not photo.same_as):
            figures = figures_of(log.intervals, photo.name)
            corrections_in(out).put(
                photo.digest, replace(corrections[photo.digest], accepted_figures=figures)
            )


# Keeping accepted trays' scale, depths and ties as they were, when a job gains photos.


def with_footings(
    photos: Sequence[Photo],
    out: Path,
    last: LogJob | None,
    corrections: Mapping[str, Correction],
    reader: str,
    name_unit: str,
) -> list[Photo]:
    """Footings are taken anew when the photos or the model change, and are otherwise carried over."""
    if not last:
        return list(photos)
    digests = {photo.digest for photo in photos}
    # A photo that was saved again is known by its name.
    named = {photo.name: photo.digest for photo in photos}
    now = {
        file.digest: file.digest if file.digest in digests else named.get(file.name, "")
        for file in last.files
    }
    if reader == last.reader and digests == now.keys():
        footings = {file.name: file.footing for file in last.files if file.footing}
    else:
        footings = _taken_from(out, last, corrections, now)
    files = {now[file.digest]: file for file in last.files if file.name in footings}

    def footed(photo: Photo) -> Photo:
        # Of the copies of a file, only the one that had the footing keeps it.
        if not (file := files.get(photo.digest)) or (
            photo.name != file.name and named.get(file.name) == photo.digest
        ):
            return photo
        footing = footings[file.name]
        if name_unit != last.name_unit or _is_renamed(file, photo):
            footing = replace(footing, place=None)
        return replace(photo, footing=footing)

    return list(map(footed, photos))


def _taken_from(
    out: Path, last: LogJob, corrections: Mapping[str, Correction], digests: Mapping[str, str]
) -> dict[str, Footing]:
    """By the names that the photos had."""
    if not any(correction.accepted for correction in corrections.values()):
        return {}
    try:
        photos, _, options = settle(photos_of(out, last), corrections, last.drilling, last.options)
    except Damaged:
        return {}
    columns = (tie(column, options) for column in columns_of(photos, last.drilling, options))
    found = (each for column in columns for each in footings_in(column, digests))
    return {photo.name: footing for photo, footing in found if not photo.is_spare}


def _is_renamed(file: JobFile, photo: Photo) -> bool:
    """Whether the user has given it another name or hole, which may be to mend its place."""
    is_named = not (file.place.holes or photo.place.holes)
    return Path(file.name).name != Path(photo.name).name or (is_named and file.place.hole != photo.hole)
