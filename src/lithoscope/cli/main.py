"""The `lithoscope` command. Subcommands import their jobs when they run, so that `--help` is quick."""

import io
import os
import sys

import typer

from lithoscope import __version__
from lithoscope.cli import core, evaluate, review, sections, segment, training
from lithoscope.errors import LithoscopeError, OutOfMemory, memory_errors

SETTINGS = {"help_option_names": ["-h", "--help"]}
LEAST_MEMORY_GB = 1.1

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings=SETTINGS,
)
train = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Train a model on your own data.")

app.command()(core.demo)
app.command()(core.log)
app.command()(segment.segment)
app.command()(sections.classify)
app.command()(sections.count)
app.command()(core.compare)
app.command()(core.calibrate)
app.command()(review.review)
train.command()(training.joints)
train.command()(training.sections)
train.command()(training.trays)
app.add_typer(train, name="train")
app.command()(evaluate.evaluate)


@app.callback(invoke_without_command=True)
def about(version: bool = typer.Option(False, "--version", help="Show the version.")) -> None:
    """Log drill core and name thin sections from photographs."""
    if version:
        typer.echo(__version__)
        raise typer.Exit
    _check_memory_limit()


def _check_memory_limit() -> None:
    """Under a lower limit, OpenBLAS ends the process as it loads or starts, with no error to catch."""
    if sys.platform != "win32":
        import resource

        if 0 < (limit_gb := resource.getrlimit(resource.RLIMIT_AS)[0] / 1e9) < LEAST_MEMORY_GB:
            raise OutOfMemory(
                f"There is not enough memory: `ulimit -v` allows only {limit_gb:.2f} GB. Allow 2 GB or more."
            )


def main() -> None:
    # shap would spend seconds compiling loops that run only a few hundred times.
    if "numba" not in sys.modules:  # it cannot be switched once it is loaded
        os.environ.setdefault("NUMBA_DISABLE_JIT", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may be in a script that the terminal lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with memory_errors():
            app(prog_name="lithoscope")
    except (LithoscopeError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
