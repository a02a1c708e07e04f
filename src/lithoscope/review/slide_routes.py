"""The addresses that the page asks for when it shows thin sections."""

from pathlib import Path
from threading import Lock
from typing import Literal

import msgspec
from fastapi import APIRouter
from fastapi.responses import Response

from lithoscope.reports.sections import LABELS_TABLE, labels_table
from lithoscope.review.pictures import scaled_jpeg, still_holds
from lithoscope.review.routes import SIDES_PX, Body, Size, as_jpeg, as_json, own_file
from lithoscope.review.saving import Edit, NotInJob
from lithoscope.review.slides import Rename, SetLabel, SlideReview
from lithoscope.review.teaching import Syllabus, Teacher
from lithoscope.thinsection.answers import Classification


def slide_routes(review: SlideReview) -> APIRouter:
    router = APIRouter()
    turn, teacher = Lock(), Teacher(review.out)

    @router.get("/api/slides")
    def slides() -> Response:
        with turn:
            return as_json(review.overview())

    @router.get("/api/slides/{slide_id}")
    def slide(slide_id: str) -> Response:
        with turn:
            return as_json(review.view(slide_id))

    def inherited() -> dict[str, str]:
        return {digest: image.label for digest, image in teacher.syllabus(review.result()).inherited.items()}

    def to_learn() -> tuple[Classification, Syllabus]:
        """Fitting is slow, and must not hold up naming: it takes no more of the turn than this."""
        with turn:
            return (result := review.result()), teacher.syllabus(result)

    @router.post("/api/slides/{slide_id}")
    def edit(slide_id: str, body: Body) -> Response:
        with turn:
            return as_json(review.edit(slide_id, msgspec.json.decode(body, type=Edit[SetLabel]), inherited()))

    @router.post("/api/rocks")
    def rename(body: Body) -> Response:
        with turn:
            review.rename(msgspec.json.decode(body, type=Rename), inherited())
        return as_json({})

    @router.post("/api/undo")
    def undo() -> Response:
        with turn:
            return as_json({"slide": review.undo()})

    @router.get("/api/lesson")
    def lesson() -> Response:
        with turn:
            return as_json(teacher.view(review.result()) | {"undoable": review.undoable})

    @router.get("/api/promise")
    def promise() -> Response:
        return as_json(teacher.preview(*to_learn()))

    @router.post("/api/model")
    def model(body: Body) -> Response:
        agreed = msgspec.json.decode(body or b"{}", type=dict[str, list[str]])
        return as_json(teacher.save(*to_learn(), agreed.get("losing", [])))

    @router.get(f"/{LABELS_TABLE}")
    def labels() -> Response:
        with turn:
            return Response(labels_table(review.result()), media_type="text/csv")

    @router.get("/examples/{number}")
    def example(number: int) -> Response:
        return as_jpeg(review.example(number), lasting=False)

    @router.get("/explanations/{digest}/{kind}")
    def explanation(digest: str, kind: Literal["shap", "routes"]) -> Response:
        if (name := getattr(review.image(digest).explanation, kind, None)) is None:
            raise NotInJob("This image has no such explanation.")
        return own_file(review.out, review.out / name)

    @router.get("/images/{digest}/{size}")
    def picture(digest: str, size: Size) -> Response:
        path = Path(review.image(digest).path)
        if still_holds(path, digest):
            return as_jpeg(scaled_jpeg(path, SIDES_PX[size]))
        if size == "thumbnail" and (stored := review.thumbnail(digest)):
            return as_jpeg(stored, lasting=False)
        raise NotInJob(f"{path} has moved or changed.")

    return router
