"""A project's file: TOML with the tables [project] and [log], or an AGS4 file."""

import tomllib
from collections.abc import Collection
from dataclasses import fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from lithoscope.drillcore.records.site import Project
from lithoscope.errors import InputError, UsageError
from lithoscope.files import PathLike
from lithoscope.images import encode, read_image, shrunk
from lithoscope.tables import read_table

KEYS = [field.name for field in fields(Project) if field.name != "pdf_scale"]
PROJ = {
    **{"id": ("proj id",), "name": ("proj name",), "location": ("proj loc",)},
    **{"client": ("proj clnt",), "engineer": ("proj eng",), "contractor": ("proj cont",)},
}
LOGO_PX, LONGEST_TEXT = 700, 500
SCALES = range(5, 2001)


def read_project(path: PathLike | None, pdf_scale: int | str) -> Project:
    given: dict[str, Any] = {} if path is None else _texts(path, tables_in(path).get("project", {}))
    if path is not None and "logo" in given:
        given["logo"] = _logo(Path(path).parent / given["logo"]) if given["logo"] else b""
    return Project(**given, pdf_scale=_scale(pdf_scale))


def tables_in(path: PathLike) -> dict[str, dict[str, Any]]:
    if Path(path).suffix.lower() == ".ags":
        line = read_table(path, PROJ, ["id"], ["PROJ"]).records[0]
        return {"project": {key: line.text(key) for key in PROJ}}
    try:
        tables = tomllib.loads(Path(path).read_text("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise UsageError(f"{path} is not TOML in UTF-8: {error}. Put text in 'single quotes'.") from error
    for name, table in tables.items():
        if name not in ("project", "log") or not isinstance(table, dict):
            raise UsageError(f'{path} has "{name}" outside [project] and [log], its only tables.')
    return tables


def known_key(path: PathLike, table: str, key: str, keys: Collection[str]) -> str:
    """It may be spelled with hyphens, as on the command line."""
    if (name := key.replace("-", "_")) in keys:
        return name
    likely = get_close_matches(name, keys, 1)
    hint = f"Did you mean {likely[0]}?" if likely else f"Choose from {', '.join(keys)}."
    raise UsageError(f'{path}: [{table}] cannot have "{key}". {hint}')


def _texts(path: PathLike, table: dict[str, Any]) -> dict[str, str]:
    """A decimal is refused, since 1.10 would become 1.1."""
    for key, value in table.items():
        if isinstance(value, list | dict | bool | float) or len(str(value)) > LONGEST_TEXT:
            raise UsageError(f"{path}: {key} must be text in quotes, of up to {LONGEST_TEXT} letters.")
    return {known_key(path, "project", key, KEYS): str(value).strip() for key, value in table.items()}


def _logo(path: Path) -> bytes:
    try:
        return encode(shrunk(read_image(path), LOGO_PX), ".png")
    except InputError as error:
        raise UsageError(f"The logo, {path}, must be a PNG or a JPEG. {error}") from error


def _scale(given: int | str) -> int:
    """
    >>> _scale("1:100"), _scale(25)
    (100, 25)
    """
    if not (digits := str(given).strip().removeprefix("1:")).isdecimal() or int(digits) not in SCALES:
        raise UsageError(
            f"--pdf-scale cannot be {given}. Give one from 1:{SCALES[0]} to 1:{SCALES[-1]}, such as 1:100."
        )
    return int(digits)
