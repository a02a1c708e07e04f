"""What the codes in a table stand for. Only an AGS file says."""

from collections import defaultdict
from contextlib import suppress

from lithoscope.errors import UsageError
from lithoscope.tables import Table, TableSource, read_table

ABBR = {"heading": ("abbr hdng",), "code": ("abbr code",), "meaning": ("abbr desc",)}


def meanings_in(source: TableSource, table: Table) -> dict[str, dict[str, str]]:
    """By AGS heading and code."""
    meanings: dict[str, dict[str, str]] = defaultdict(dict)
    with suppress(UsageError):
        for line in read_table(source, ABBR, ABBR, ["ABBR"]) if table.is_ags else ():
            meanings[line.cells["heading"]][line.cells["code"]] = line.cells["meaning"]
    return meanings
