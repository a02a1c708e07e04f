"""The part of a log that takes time: reading those photos that the store does not know."""

import hashlib
import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from lithoscope.batch import Batch
from lithoscope.drillcore.reading import reader
from lithoscope.drillcore.reading.likeness import pictures_of
from lithoscope.drillcore.reading.marking_maps import markings_model
from lithoscope.drillcore.records.photo import Photo
from lithoscope.drillcore.records.place import Place
from lithoscope.drillcore.records.reading import Reading
from lithoscope.errors import InputError, Problem
from lithoscope.files import InputFile, as_text, file_of, sha256_of, write_atomically
from lithoscope.images import encode
from lithoscope.inference.model import Model
from lithoscope.jobs.log.store import JobFile, preview_of, read_reading, readings_in
from lithoscope.store import Damaged

PREVIEW_QUALITY = 75

logger = logging.getLogger(__name__)


@dataclass
class Readings:
    """`digests` has the files that could be read; `stamps`, the digest of each file as it is on disk."""

    digests: dict[InputFile, str] = field(default_factory=dict)
    stamps: dict[str, str] = field(default_factory=dict)
    stored: dict[str, Reading] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def photos(self, out: Path, places: Mapping[InputFile, Place]) -> list[Photo]:
        pictures = pictures_of({digest: found.thumbnail for digest, found in sorted(self.stored.items())})
        files = (
            JobFile(file.name, digest, places[file], pictures[digest], os.fsencode(file.path))
            for file, digest in self.digests.items()
        )
        return [file.photo(out, self.stored[file.digest]) for file in files]


def reader_key(model: Model) -> str:
    """Short, since it is part of a file's name, and Windows allows a path only 259 characters."""
    readers = f"{model.fingerprint}-{markings_model().fingerprint}-{reader.READER_VERSION}"
    return hashlib.sha256(readers.encode()).hexdigest()[:12]


def read_photos(
    files: Sequence[InputFile], model: Model, out: Path, stamps: dict[str, str], batch: Batch
) -> Readings:
    """Each reading is stored as it arrives, so a job that is stopped resumes where it was."""
    found, key, failures = Readings(), reader_key(model), {}
    digests: dict[InputFile, str] = {}
    for file, known in Batch().run(partial(_stamp_and_digest, stamps), files, ""):
        if isinstance(known, InputError):
            found.problems.append(Problem(file.name, str(known)))
        else:
            found.stamps[known[0]] = digests[file] = known[1]
    unread = {}
    for digest, path in {digest: file.path for file, digest in digests.items()}.items():
        if reading := _stored(out, digest, key):
            found.stored[digest] = reading
        else:
            unread[path] = digest
    if unread and batch.cluster is None:
        reader.prepare(model)
    for path, result in batch.run(partial(_read_photo, model), list(unread), "Reading photos"):
        if isinstance(result, InputError):
            failures[unread[path]] = str(result)
        else:
            write_atomically(preview_of(out, unread[path]), result[1])
            readings_in(out).put(f"{unread[path]}-{key}", result[0])
            found.stored[unread[path]] = result[0]
    found.problems += [
        Problem(file.name, failures[digest]) for file, digest in digests.items() if digest in failures
    ]
    found.digests = {file: digest for file, digest in digests.items() if digest not in failures}
    return found


def _stamp_and_digest(known: dict[str, str], file: InputFile) -> tuple[str, str]:
    try:
        status = file_of(file.path).stat()
        times = f"{status.st_mtime_ns} {status.st_ctime_ns}"
        stamp = f"{as_text(str(file.path))} {status.st_size} {status.st_ino} {times}"
        return stamp, known.get(stamp) or sha256_of(file.path)
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}.") from error


def _stored(out: Path, digest: str, key: str) -> Reading | None:
    if not readings_in(out).path(f"{digest}-{key}").exists():
        return None
    try:
        return read_reading(out, digest, key)
    except Damaged as error:
        logger.warning("%s Its photo is read again.", str(error).partition(" Run `")[0])
        return None


def _read_photo(model: Model, path: Path) -> tuple[Reading, bytes]:
    reading, preview = reader.read_photo(path, model)
    return reading, encode(preview, quality=PREVIEW_QUALITY)
