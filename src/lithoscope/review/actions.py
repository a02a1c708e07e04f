"""What the page can ask of a tray. `row` and `index` count from 0."""

from typing import Annotated

import msgspec

from lithoscope.drillcore.records.correction import Depths
from lithoscope.drillcore.records.tray import Description, Kind, Origin, Point
from lithoscope.drillcore.tables.strata import DEEPEST_M

Index = Annotated[int, msgspec.Meta(ge=0)]
Position = Annotated[float, msgspec.Meta(ge=0, le=1)]
Depth = Annotated[float, msgspec.Meta(ge=0, le=DEEPEST_M)]


class _Action(msgspec.Struct, tag=True):
    """Its JSON names its class under "type"."""


class _OnRow(_Action):
    row: Index


class AddBreak(_OnRow):
    at: Position
    origin: Origin


class DeleteBreak(_OnRow):
    index: Index


class _OnContacts(_Action):
    """Each of `tops` is the row and the span below a contact; None stands for the next tray's first piece."""

    tops: Annotated[list[tuple[Index, Index] | None], msgspec.Meta(min_length=1)]


class SetOrigin(_OnContacts):
    origin: Origin


class Describe(_OnContacts):
    description: Description | None


class JoinByChance(_Action):
    """Make mechanical each contact that nothing else decides, if its chance is at least `least`."""

    least: Position | None


class SetTrace(_OnRow):
    """Of a break: where it crosses the core's upper side, its axis and its lower side."""

    index: Index
    through: tuple[Position, Position, Position]


class DismissDoubt(_OnRow):
    index: Index


class MoveEdge(_OnRow):
    index: Index
    to: Position


class SetKind(_OnRow):
    start: float
    end: float
    kind: Kind


class SetSound(_OnRow):
    start: float
    end: float
    sound: bool


class TieDepth(_OnRow):
    """A marker may lie a little beyond its row's end."""

    at: float
    depth_m: float | None


class DeleteMarker(_OnRow):
    at: float


class AddRow(_Action):
    start: Point
    end: Point
    diameter_px: float


class MoveRow(_OnRow):
    start: Point
    end: Point
    diameter_px: float


class ReorderRow(_OnRow):
    to: Index


class ReverseRow(_OnRow):
    """Read the row from its other end."""


class ReadRow(_OnRow):
    """Drop the row's corrections, and let the model read it."""


class DeleteRow(_OnRow):
    """Take the row out of the log."""


class AddLoss(_OnRow):
    at: Position


class SetLossLength(_Action):
    index: Index
    length_m: float | None


class DeleteLoss(_Action):
    index: Index


class SetDepths(_Action):
    depths: Depths | None


class SetScale(_Action):
    """For the whole log, from two points of this photo."""

    start: Point
    end: Point
    length_m: Annotated[float, msgspec.Meta(gt=0)]


class Accept(_Action):
    accepted: bool


class SetAside(_Action):
    aside: bool


class Pass(_Action):
    """A checker finds an accepted tray right."""


class Return(_Action):
    """A checker sends an accepted tray back to its logger."""

    comment: str


class Placing(msgspec.Struct):
    """What a reviewer says of one photo on the sheet of places. With neither, it is left to the program."""

    id: str
    depths: Depths | None = None
    set_aside: bool = False


class SetPlaces(_Action):
    """`shown` are the photos on the sheet, which stay there once they have a place."""

    places: list[Placing]
    shown: list[str]


class RunEnd(msgspec.Struct):
    """A line on the sheet of runs. `tag` is the id of its marker, if it has one."""

    depth_m: Depth
    tag: str | None = None


class SetRuns(_Action):
    hole: str
    ends: list[RunEnd]


class DomainLine(msgspec.Struct):
    """`words` are what was typed for each input of its classification."""

    from_m: Depth
    to_m: Depth
    name: str
    words: dict[str, str]


class SetDomains(_Action):
    """With none, the hole goes back to its strata or to the suggested ones."""

    hole: str
    domains: list[DomainLine]


class SetStratum(_Action):
    """It replaces the one of the tray's hole that starts at `was_from_m`. With no words, that is deleted."""

    from_m: Depth
    to_m: Depth
    name: str
    description: str
    soil: bool | None = None
    was_from_m: float | None = None


class Undo(_Action):
    """Take back the last edit."""


class Redo(_Action):
    """Make the last edit that was taken back again."""


SpanAction = (
    AddBreak | DeleteBreak | DismissDoubt | MoveEdge | SetTrace | SetKind | SetSound | TieDepth | DeleteMarker
)
RowAction = AddRow | MoveRow | ReorderRow | ReverseRow | ReadRow | DeleteRow
LossAction = AddLoss | SetLossLength | DeleteLoss
ContactAction = SetOrigin | Describe
OwnAction = SpanAction | RowAction | LossAction | JoinByChance | SetDepths | SetScale | SetAside | Accept
CheckAction = Pass | Return
Correcting = OwnAction | ContactAction | CheckAction
TrayAction = Correcting | SetStratum | Undo | Redo
