"""A photo's hole, box and depths."""

from dataclasses import dataclass
from typing import Literal

Source = Literal["review", "table", "name", "board", "neighbours", "runs", "markers"]


@dataclass(frozen=True)
class Place:
    """Where a photo's core came from. `state` is wet or dry; `doubt` says why its depths cannot be used.

    `source` is what gave the depths. `remark` is a problem with its board that does not bar the photo.
    """

    hole: str = ""
    from_m: float | None = None
    to_m: float | None = None
    box: int | None = None
    state: str = ""
    doubt: str | None = None
    unit_named: bool = False
    source: Source = "name"
    remark: str | None = None
