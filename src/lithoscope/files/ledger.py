"""The list of the files that jobs have made in a folder: on each line, a percent-encoded name and a SHA-256.

A line is added before its file is written, so a name may have several checksums. Version 0.1 kept none.
"""

import re
from collections import defaultdict
from datetime import date
from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote

Ledger = dict[str, set[str]]

STATE_FOLDER = ".lithoscope"
# The lock that is held while a user's corrections are being changed.
EDITING = f"{STATE_FOLDER}/review.lock"
LEDGER = f"{STATE_FOLDER}/made.txt"
KEPT = re.compile(r"kept-\d{4}-\d\d-\d\d-\d+")


def read_ledger(folder: Path) -> Ledger:
    ledger: Ledger = defaultdict(set)
    if (path := folder / LEDGER).exists():
        for name, *checksums in map(
            str.split, filter(str.strip, path.read_text("ascii", "replace").split("\n"))
        ):
            ledger[unquote(name)].update(checksums)
    return dict(ledger)


def ledger_text(ledger: Ledger) -> str:
    return "".join(f"\n{' '.join([quote(name), *sorted(ledger[name])])}" for name in sorted(ledger))


def kept_folder_name(out: Path) -> str:
    """A new folder for the results that the user has edited."""
    names = (f"kept-{date.today()}-{number}" for number in count(1))
    return next(name for name in names if not (out / name).exists())
