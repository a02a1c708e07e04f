"""Whether two photos show the same core, by where its pieces end."""

from lithoscope.drillcore.records.tray import Tray

# Pieces end at the same place within this share of a row. In one box, this share of them at least do.
SAME_PLACE, SAME_BOX = 0.015, 0.5
# Trays that share less than this are two boxes, whatever else speaks for one.
OTHER_BOX = 0.3
MOST_COMPARED = 8


def ends_shared(one: Tray, other: Tray) -> float | None:
    """The share of their pieces' ends that both trays have, or None if they have too few to tell."""
    ours, theirs = _piece_ends(one), _piece_ends(other)
    shared = sum(any(abs(end - each) < SAME_PLACE for each in theirs) for end in ours)
    return 2 * shared / (len(ours) + len(theirs)) if len(ours) + len(theirs) > 3 else None


def _piece_ends(tray: Tray) -> list[float]:
    """In rows from the tray's start. Those at a row's end are the same in any box, and are left out."""
    ends = ((at, span.end) for at, row in enumerate(tray.rows) for span in row.spans if span.kind != "empty")
    return [at + end for at, end in ends if end < 1 - 3 * SAME_PLACE]
