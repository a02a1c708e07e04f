"""Paths for the photos of a file that holds several: `report.pdf#3` is the photo on its third page."""

import hashlib
import re
from functools import lru_cache
from pathlib import Path

from lithoscope.files.disk import file_sha256


def with_page(file: Path, mark: str) -> Path:
    return file.with_name(f"{file.name}#{mark}") if mark else file


def split_page(path: Path) -> tuple[Path, str]:
    """The file on the disk, and the mark of the page in it, which is empty for most."""
    if (found := re.fullmatch(r"(.+)#(\d+(?:-\d+)?)", path.name, re.DOTALL)) and not path.exists():
        return path.with_name(found[1]), found[2]
    return path, ""


def file_of(path: Path) -> Path:
    """The file on the disk that holds a photo."""
    return split_page(path)[0]


def sha256_of(path: Path) -> str:
    """Of a file, or of one page in it."""
    file, mark = split_page(path)
    if not mark:
        return file_sha256(file)
    status = file.stat()
    whole = _remembered(file, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
    return hashlib.sha256(f"{whole}#{mark}".encode()).hexdigest()


@lru_cache
def _remembered(file: Path, *stamp: int) -> str:
    """So that a long report is not read whole for each of its pages."""
    return file_sha256(file)
