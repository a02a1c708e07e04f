"""Paragraphs, drawings and pictures on a ReportLab page."""

import io
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import FILL_NON_ZERO, Canvas
from reportlab.platypus import Paragraph

from lithoscope.reports.core.drawing import INK, Drawing, Paint, Point
from lithoscope.reports.lettering import REGULAR, face, runs_of, width_of

ANCHOR_SHARES = {"start": 0, "middle": 0.5, "end": 1}


def paragraph(
    text: str, size: float = 8.5, bold: bool = False, colour: str = INK, **style: object
) -> Paragraph:
    """Of plain text."""
    runs = runs_of(" ".join(text.split()), bold)
    markup = "".join(f'<font name="{font.fontName}">{escape(run)}</font>' for font, run in runs)
    look = {"fontName": face(REGULAR).fontName, "fontSize": size, "leading": 1.4 * size, "textColor": colour}
    return Paragraph(markup, ParagraphStyle("", **look, **style))


def paint_drawing(canvas: Canvas, drawing: Drawing, left: float, top: float) -> None:
    """`top` is measured up from the foot of the page, as ReportLab does."""
    canvas.saveState()
    for paint, shapes in drawing.layers():
        _paint_shapes(canvas, paint, [[(left + x, top - y) for x, y in points] for points in shapes])
    page_text = canvas.beginText()
    for look, texts in drawing.texts.items():
        page_text.setFillColor(HexColor(look.colour))
        for x, y, words in texts:
            before = ANCHOR_SHARES[look.anchor] * width_of(words, look.size, look.bold)
            page_text.setTextOrigin(left + x - before, top - y)
            for font, run in runs_of(words, look.bold):
                page_text.setFont(font.fontName, look.size)
                page_text.textOut(run)
    canvas.drawText(page_text)
    canvas.restoreState()


def paint_picture(canvas: Canvas, file: bytes, left: float, top: float, width: float, height: float) -> None:
    """As large as fits the frame, in its own shape."""
    picture = ImageReader(io.BytesIO(file))
    canvas.drawImage(picture, left, top - height, width, height, preserveAspectRatio=True)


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
