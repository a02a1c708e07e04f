"""Records kept on disk by key. Each has a version, and older ones are migrated as they are read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from lithoscope.errors import UsageError
from lithoscope.files import write_atomically

Record = TypeVar("Record")
Migration = Callable[[dict[str, Any]], dict[str, Any]]


class Damaged(UsageError):
    """A stored record cannot be read."""


@dataclass(frozen=True)
class Store(Generic[Record]):
    """One JSON file for each key. `migrations` lead from version 1, step by step, to today's.

    `remedy` tells the user what to do about a damaged file. People may read and edit an `indented` one.
    """

    folder: Path
    kind: type[Record]
    migrations: Sequence[Migration] = ()
    remedy: str = "Delete it, and run the job again."
    indented: bool = False

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def path(self, key: str) -> Path:
        return self.folder / f"{key}.json"

    def keys(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("[!.]*.json"))

    def get(self, key: str) -> Record | None:
        """None if nothing is stored under the key."""
        path = self.path(key)
        try:
            fields = msgspec.json.decode(path.read_text("utf-8-sig"), type=dict)
            if (version := fields.get("version", 1)) not in range(1, self.version + 1):
                raise UsageError(f"{path} has format version {version}. Upgrade Lithoscope to read it.")
            for migrate in self.migrations[version - 1 :]:
                fields = migrate(fields)
            return msgspec.convert(fields, self.kind)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise Damaged(f"{path} is damaged: {error}. {self.remedy}") from error

    def put(self, key: str, record: Record) -> None:
        write_atomically(self.path(key), self.encode(record))

    def encode(self, record: Record) -> bytes:
        content = msgspec.json.encode({"version": self.version} | msgspec.to_builtins(record))
        return msgspec.json.format(content, indent=1) + b"\n" if self.indented else content
