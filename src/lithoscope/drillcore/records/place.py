"""A photo's hole, box and depths."""

from dataclasses import dataclass
from typing import Literal

Source = Literal["review", "table", "name", "board", "neighbours", "runs", "markers"]


@dataclass(frozen=True)
class Place:
    """Where a photo's core came from. `state` is wet or dry; `doubt` says why its depths cannot be used.

    `source` is what gave the depths. `remark` is a problem with its board that does not bar the photo.
    `readings` are the depths that a doubtful name may give, and `full_hole` is its hole with the words
    beside it, as in "BH1 North". The rock decides about both.
    `hole_from_board` says that only the boards name the hole.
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
    readings: tuple[tuple[float, float], ...] = ()
    full_hole: str = ""
    hole_from_board: bool = False
