"""Text in any script, and drawings, on a ReportLab page."""

import gzip
import io
from functools import cache
from importlib.resources import files
from itertools import groupby
from xml.sax.saxutils import escape

from anyascii import anyascii
from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas
from reportlab.platypus import Paragraph

from lithoscope.reports.core.drawing import INK, Drawing, Paint, Point

REGULAR, BOLD, CHINESE = "NotoSans-Regular", "NotoSans-SemiBold", "DroidSansFallback"
ANCHOR_SHARES = {"start": 0, "middle": 0.5, "end": 1}


@cache
def font(name: str) -> TTFont:
    """A bundled font, registered on first use."""
    packed = files(__package__).joinpath(f"fonts/{name}.ttf.gz").read_bytes()
    loaded = TTFont(name, io.BytesIO(gzip.decompress(packed)))
    pdfmetrics.registerFont(loaded)
    return loaded


def paragraph(
    text: str, size: float = 8.5, bold: bool = False, colour: str = INK, **style: object
) -> Paragraph:
    """Plain text. A letter that no bundled font holds is transliterated."""
    usual = BOLD if bold else REGULAR

    def holder(letter: str) -> str | None:
        return next((name for name in (usual, CHINESE) if ord(letter) in font(name).face.charToGlyph), None)

    runs = [(name, "".join(letters)) for name, letters in groupby(" ".join(text.split()), holder)]
    markup = "".join(
        f'<font name="{name}">{escape(run)}</font>' if name else escape(anyascii(run)) for name, run in runs
    )
    look = {"fontName": font(usual).fontName, "fontSize": size, "leading": 1.4 * size, "textColor": colour}
    return Paragraph(markup, ParagraphStyle("", **look, **style))


def paint_drawing(canvas: Canvas, drawing: Drawing) -> None:
    """With its lower left corner at the canvas's origin."""
    for paint, shapes in drawing.layers():
        _paint_shapes(canvas, paint, [[(x, drawing.height - y) for x, y in points] for points in shapes])
    page_text = canvas.beginText()
    for look, texts in drawing.texts.items():
        face = font(BOLD if look.bold else REGULAR)
        page_text.setFont(face.fontName, look.size)
        page_text.setFillColor(HexColor(look.colour))
        for x, y, words in texts:
            left = x - ANCHOR_SHARES[look.anchor] * face.stringWidth(words, look.size)
            page_text.setTextOrigin(left, drawing.height - y)
            page_text.textOut(words)
    canvas.drawText(page_text)


def _paint_shapes(canvas: Canvas, paint: Paint, shapes: list[list[Point]]) -> None:
    path = canvas.beginPath()
    for first, *others in shapes:
        path.moveTo(*first)
        for point in others:
            path.lineTo(*point)
        if paint.fill:
            path.close()
    canvas.setFillColor(HexColor(paint.fill or INK))
    canvas.setStrokeColor(HexColor(paint.stroke or INK))
    canvas.setLineWidth(paint.width)
    canvas.setDash([paint.dash] if paint.dash else [])
    canvas.drawPath(path, stroke=bool(paint.stroke), fill=bool(paint.fill), fillMode=FILL_NON_ZERO)
