"""Hole names for formats that allow only ASCII, and for file names. No two holes ever share one."""

import re
from collections.abc import Callable, Iterable

from anyascii import anyascii

LONGEST_STEM = 80
WINDOWS_DEVICES = re.compile(r"(?i)^(?=(con|prn|aux|nul|com\d|lpt\d)$)")


def ascii_text(text: str) -> str:
    """One line of printable ASCII."""
    return re.sub(r"[^!-~]+", " ", anyascii(text)).strip()


def ascii_names(names: Iterable[str]) -> dict[str, str]:
    """Plain names stay. Others are transliterated, and none starts as a spreadsheet's formula does.

    >>> ascii_names(["Скв-1", "Skv-1", "钻孔 2", "=A1"])
    {'Skv-1': 'Skv-1', 'Скв-1': 'Skv-1_2', '钻孔 2': 'ZuanKong 2', '=A1': '_=A1'}
    """
    return _distinct(names, lambda name: re.sub(r"^(?=[=+@-]|$)", "_", ascii_text(name)), same=str)


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """
    >>> file_stems(["BH/1", "bh_1", "CON"])
    {'bh_1': 'bh_1', 'BH/1': 'BH_1_2', 'CON': '_CON'}
    """

    def stem(name: str) -> str:
        return WINDOWS_DEVICES.sub("_", re.sub(r"[^\w-]+|^-", "_", ascii_text(name))[:LONGEST_STEM]) or "_"

    return _distinct(names, stem, same=str.lower)


def origin_note(name: str) -> str:
    r"""The original name in ASCII, without loss.

    >>> print(origin_note("Скв-1"))
    Name mapped to ASCII from (Unicode escapes) \u0421\u043a\u0432-1
    """
    return f"Name mapped to ASCII from (Unicode escapes) {name.encode('unicode_escape').decode()}"


def _distinct(
    names: Iterable[str], spell: Callable[[str], str], same: Callable[[str], str]
) -> dict[str, str]:
    """Names that need no change are served first; a clash is settled with _2, _3 and so on."""
    mapped: dict[str, str] = {}
    taken: set[str] = set()
    for name in sorted(names, key=lambda name: spell(name) != name):
        spelling, count = spell(name), 1
        while same(spelling) in taken:
            count += 1
            spelling = f"{spell(name)}_{count}"
        taken.add(same(spelling))
        mapped[name] = spelling
    return mapped
