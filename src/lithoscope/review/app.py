"""The review page of one OUT, as a web application."""

import mimetypes
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles

from lithoscope.errors import LithoscopeError, UsageError
from lithoscope.files import as_text, owner_of
from lithoscope.jobs.log.store import JOB
from lithoscope.reports.core import palette
from lithoscope.reports.core.report import PAGES, REPORT
from lithoscope.reports.page import stylesheet
from lithoscope.review.counting import CountReview, count_routes
from lithoscope.review.guard import OwnPageOnly
from lithoscope.review.results import ResultWriter
from lithoscope.review.routes import as_json, own_file, tray_routes
from lithoscope.review.saving import Conflict, NotInJob
from lithoscope.review.slide_routes import slide_routes
from lithoscope.review.slides import SlideReview, is_classification
from lithoscope.review.trays import TrayReview

STATIC = Path(__file__).parent / "static"
# The report carries its own style and pictures, and has no business with this server.
REPORT_POLICY = (
    "sandbox allow-scripts allow-modals; default-src data: 'unsafe-inline'; frame-ancestors 'none'"
)
STATUSES: dict[type, int] = {NotInJob: 404, Conflict: 409}

mimetypes.add_type("text/javascript", ".js")  # some Windows registries call it plain text


def review_app(
    out: Path, port: int, who: str, say: Callable[[str], None] = print, check: bool = False
) -> FastAPI:
    """`who` is the reviewer's name until the page gives another; `say` tells the terminal of a wait."""
    about, routes = _job_in(out, check)
    writer = ResultWriter(out, say)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with writer:
            yield

    def report_page(name: str) -> Response:
        writer.catch_up()
        return own_file(out, out / name, {"Content-Security-Policy": REPORT_POLICY})

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    app.add_middleware(OwnPageOnly, port=port)
    app.add_exception_handler(LithoscopeError, _refusal)
    app.add_exception_handler(ValueError, _refusal)
    app.include_router(routes)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.get("/")(lambda: FileResponse(STATIC / "index.html"))
    app.get("/style.css")(lambda: Response(stylesheet() + _colours(), media_type="text/css"))
    app.get(f"/{REPORT}")(lambda: report_page(REPORT))
    app.get(f"/{PAGES}/{{number:int}}.html")(lambda number: report_page(f"{PAGES}/{number}.html"))
    app.get("/api/job")(lambda: as_json(about() | {"folder": as_text(out.name), "who": who}))
    app.get("/api/results")(lambda: as_json(writer.progress))
    return app


def _job_in(out: Path, check: bool) -> tuple[Callable[[], dict[str, object]], APIRouter]:
    if check and owner_of(out) in ("classify", "count"):
        raise UsageError("--check is for logs of core. Leave it out to review thin sections.")
    if owner_of(out) == "count":
        return lambda: {"kind": "count"}, count_routes(CountReview(out))
    if is_classification(out):
        return lambda: {"kind": "sections"}, slide_routes(SlideReview(out))
    if not (out / JOB).is_file():
        raise UsageError(
            f"{out} holds no finished result. Give the folder that log, classify or count wrote to."
        )
    review = TrayReview(out, check)
    about = {"kind": "log", "checking": check}
    return lambda: about | {"unit": review.unit, "unplaced": review.unplaced()}, tray_routes(review)


def _refusal(_: Request, error: Exception) -> Response:
    status = STATUSES.get(type(error), 422 if isinstance(error, ValueError) else 500)
    return JSONResponse({"detail": as_text(f"{str(error).rstrip('.')}.")}, status)


def _colours() -> str:
    """The report's colours, so that the page and the report can be read with one key."""
    colours = {name: colour for name, (colour, _) in palette.MATERIALS.items()} | palette.RQD_CLASSES
    colours |= {"natural": palette.NATURAL, "mechanical": palette.MECHANICAL}
    return "".join(f".{name.replace(' ', '-')} {{ --look: {colour}; }}\n" for name, colour in colours.items())
