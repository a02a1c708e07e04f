"""What can go wrong, in words meant for the user."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

MOST_LISTED = 6


class LithoscopeError(Exception):
    """The job cannot go on. The message says why, and what to do."""


class UsageError(LithoscopeError):
    """The job was asked for wrongly: an option is missing, or a table or model cannot be used."""


class InputError(LithoscopeError):
    """One input cannot be used. The job reports it and does the rest."""


@dataclass(frozen=True)
class Problem:
    """An input that failed or contradicts another: one line of `problems.csv`."""

    file: str
    problem: str


def listed(items: Sequence[object], most: int = MOST_LISTED) -> str:
    """
    >>> listed("abcd", 2)
    'a, b and 2 more'
    """
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def require_extra(extra: str, module: str) -> None:
    """Stop with the install command unless `module`, which `extra` brings, is installed."""
    if find_spec(module) is None:
        raise UsageError(
            f'This needs the "{extra}" extra. In Lithoscope\'s folder, run: pip install ".[{extra}]"'
        )
