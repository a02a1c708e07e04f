"""An A4 page, and the parts of it that each thing takes. Lengths are points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reportlab.lib.pagesizes import A4

from lithoscope.reports.core.drawing import Drawing

MARGIN_PT, TITLE_PT, SIGNATURES_PT = 28, 100, 24
WIDTH_PT, HEIGHT_PT = A4[0] - 2 * MARGIN_PT, A4[1] - 2 * MARGIN_PT
BODY_PT = HEIGHT_PT - TITLE_PT - SIGNATURES_PT


@dataclass(frozen=True)
class Picture:
    """A JPEG or PNG, and its frame."""

    file: bytes
    left: float
    top: float
    width: float
    height: float


# What lies under the title block: drawings at their distances from the top, and pictures.
Body = Sequence[tuple[Drawing, float] | Picture]
# A page's body is made only when it is drawn, so that memory does not grow with the hole.
Page = Callable[[], Body]
