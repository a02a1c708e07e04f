"""Finding a job's inputs, and naming them."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lithoscope.errors import UsageError
from lithoscope.files.disk import PathLike
from lithoscope.files.ledger import KEPT, STATE_FOLDER, read_ledger

Inputs = PathLike | Iterable[PathLike]

SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}


@dataclass(frozen=True)
class InputFile:
    """A file to read. `name` is the shortest end of its path that no other input of the job shares."""

    path: Path
    name: str


def find_inputs(inputs: Inputs, suffixes: Collection[str]) -> list[InputFile]:
    """The named files, and the files with one of `suffixes` under the named folders, each once."""
    return named(find_paths(inputs, lambda path: path.suffix.lower() in suffixes))


def find_paths(inputs: Inputs, wanted: Callable[[Path], bool]) -> list[Path]:
    found: dict[str, Path] = {}
    for given in map(Path, [inputs] if isinstance(inputs, str | os.PathLike) else inputs):
        if not given.exists():
            raise UsageError(f"{given} does not exist.")
        given = Path(os.path.abspath(given))  # noqa: PTH100 (a link keeps its own name)
        for path in sorted(filter(wanted, _walk(given)), key=natural_order) if given.is_dir() else [given]:
            found.setdefault(os.path.realpath(path), path)
    return list(found.values())


def named(paths: list[Path]) -> list[InputFile]:
    return [InputFile(path, name) for path, name in zip(paths, short_names(paths), strict=True)]


def _walk(top: Path) -> Iterator[Path]:
    ours: set[Path] = set()
    for folder, subfolders, names in os.walk(top, onerror=_refuse_folder):
        if STATE_FOLDER in subfolders:
            ours.update(Path(folder, name) for name in read_ledger(Path(folder)))
            subfolders[:] = [name for name in subfolders if not KEPT.fullmatch(name)]
        subfolders[:] = [name for name in subfolders if name[0] != "." and name not in SYSTEM_FOLDERS]
        paths = (Path(folder, name) for name in names if name[0] != ".")
        yield from (path for path in paths if path not in ours)


def _refuse_folder(error: OSError) -> None:
    raise UsageError(f"Cannot look in {error.filename}: {error.strerror}.") from error


def short_names(paths: list[Path]) -> list[str]:
    depths = [1] * len(paths)
    while True:
        names = [as_text("/".join(path.parts[-depth:])) for path, depth in zip(paths, depths, strict=True)]
        uses = Counter(name.casefold() for name in names)
        shared = {i for i, name in enumerate(names) if uses[name.casefold()] > 1}
        if not (longer := [i for i in shared if depths[i] < len(paths[i].parts) - 1]):
            return [f"{name} ({i + 1})" if i in shared else name for i, name in enumerate(names)]
        for index in longer:
            depths[index] += 1


def as_text(name: str) -> str:
    """A file's name as text that can be compared and written, however the file system spelled it."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def path_key(path: str) -> tuple[str, ...]:
    """A path's parts, for matching one that was typed in a table on any system.

    >>> path_key(r"..\\BH1/Box  1.JPG")
    ('bh1', 'box 1.jpg')
    """
    parts = (" ".join(part.split()) for part in re.split(r"[\\/]", path.casefold()))
    return tuple(part for part in parts if part.strip("."))


def natural_order(name: PathLike) -> list[int | str]:
    """A sort key that puts box 2 before box 10.

    >>> sorted(["Box 10", "box 2"], key=natural_order)
    ['box 2', 'Box 10']
    """
    return [int(part) if i % 2 else part.casefold() for i, part in enumerate(re.split(r"(\d+)", str(name)))]
