"""`lithoscope review`."""

from pathlib import Path
from typing import Annotated

import typer


def review(
    out: Annotated[
        Path, typer.Argument(help="The folder that log, classify or count wrote.", show_default=False)
    ],
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: 8765, or any free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    reviewer: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who signs. Default: your login.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Pass or return the trays that another has accepted.")
    ] = False,
) -> None:
    """Check and correct a result in the browser."""
    from lithoscope.review.server import serve

    serve(out, port, browser, reviewer, typer.echo, check)
