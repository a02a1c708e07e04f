"""A project's file: TOML with the tables [project] and [log], or an AGS4 file."""

import inspect
import os
import tomllib
from collections.abc import Callable, Collection, Iterable
from dataclasses import fields
from difflib import get_close_matches
from functools import wraps
from pathlib import Path
from typing import Any, get_args, get_origin

from lithoscope.drillcore.records.site import Project
from lithoscope.errors import InputError, UsageError
from lithoscope.files import PathLike
from lithoscope.images import encode, read_image, shrunk
from lithoscope.inference.model import bundled_names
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


# The options in a project's [log] table, which those that are given override.

NOT_OPTIONS = ("project", "progress", "notice", "reference")
# Each says what an interval is, so giving either overrides both.
RIVALS = {"per", "intervals"}


def with_project_options[**Given, Result](job: Callable[Given, Result]) -> Callable[Given, Result]:
    signature = inspect.signature(job)
    hints = {name: each.annotation for name, each in signature.parameters.items() if name not in NOT_OPTIONS}

    @wraps(job)
    def run(*arguments: Any, **named: Any) -> Result:
        bound = signature.bind(*arguments, **named).arguments
        given = {name: value for name, value in bound.items() if value is not None}
        options = project_options(given["project"], hints) if "project" in given else {}
        overridden = RIVALS if RIVALS & given.keys() else set()
        return job(**{name: value for name, value in options.items() if name not in overridden} | given)  # type: ignore[call-arg]

    return run


def project_options(path: PathLike, hints: dict[str, Any]) -> dict[str, Any]:
    options = {
        known_key(path, "log", key, hints): value for key, value in tables_in(path).get("log", {}).items()
    }
    return {name: _option(path, name, value, hints[name]) for name, value in options.items()}


def _option(project: PathLike, name: str, value: object, hint: Any) -> object:
    """As the command line would give it. Paths start from the project file's folder."""
    kinds = {get_origin(kind) or kind for kind in get_args(hint) or [hint]} - {type(None)}
    if isinstance(value, list) and Iterable in kinds:
        return [_option(project, name, each, hint) for each in value]
    if type(value) not in (kinds if kinds in ({bool}, {int}) else (str, int, float)):
        wanted = (
            "true or false" if bool in kinds else "a whole number" if kinds == {int} else "text or a number"
        )
        raise UsageError(f"{project}: {name} must be {wanted}.")
    if os.PathLike in kinds and not (name == "model" and value in bundled_names()):
        return Path(project).parent / Path(str(value)).expanduser()
    return value if type(value) in kinds else str(value)
