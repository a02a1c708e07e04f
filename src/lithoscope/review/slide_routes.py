"""The addresses that the page asks for when it shows thin sections."""

from pathlib import Path
from threading import Lock
from typing import Literal

import msgspec
from fastapi import APIRouter
from fastapi.responses import Response

from lithoscope.reports.sections.report import LABELS_TABLE, labels_table
from lithoscope.review.pictures import scaled_jpeg, still_holds
from lithoscope.review.routes import SIDES_PX, Body, Size, as_jpeg, as_json, own_file
from lithoscope.review.saving import Edit, NotInJob
from lithoscope.review.slides import SetLabel, SlideReview
from lithoscope.review.teaching import Teacher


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

    @router.post("/api/slides/{slide_id}")
    def edit(slide_id: str, body: Body) -> Response:
        with turn:
            return as_json(review.edit(slide_id, msgspec.json.decode(body, type=Edit[SetLabel])))

    @router.get("/api/lesson")
    def lesson() -> Response:
        with turn:
            return as_json(teacher.view(review.result()))

    @router.post("/api/model")
    def model() -> Response:
        with turn:
            result = review.result()
        return as_json(teacher.save(result))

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
        if not still_holds(path, digest):
            raise NotInJob(f"{path} has moved or changed.")
        return as_jpeg(scaled_jpeg(path, SIDES_PX[size]))

    return router
