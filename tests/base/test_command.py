"""What the command does on systems that are unlike the developer's."""

import os
import subprocess
import sys

import numpy as np
import pytest

from lithoscope.images import encode


def run(folder, *arguments, **variables):
    (folder / "rock.png").write_bytes(encode(np.full((200, 200, 3), 128, np.uint8), ".png"))
    command = [sys.executable, "-c", "from lithoscope.cli.main import main; main()", *arguments]
    environment = os.environ | variables
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="cp1252")


def test_a_name_that_the_terminal_cannot_show_is_no_fault(tmp_path):
    done = run(tmp_path, "segment", "rock.png", "-o", "вывод", PYTHONIOENCODING="cp1252")
    assert done.returncode == 0 and "Segmented 1 image" in done.stdout


def test_a_cache_that_cannot_be_made_is_named(tmp_path):
    cache = str(tmp_path / "rock.png/cache")
    done = run(
        tmp_path, "classify", "rock.png", "-o", "out", LITHOSCOPE_CACHE=cache, PYTHONIOENCODING="cp1252"
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert cache in done.stderr and "LITHOSCOPE_CACHE" in done.stderr


@pytest.mark.parametrize(
    "code",
    [
        "from lithoscope.cli.main import main; main()",
        # A cluster's worker imports only the module whose function it is sent.
        "import lithoscope.jobs.log.reading",
    ],
)
def test_a_job_leaves_nothing_in_a_new_home_folder(tmp_path, rendered_trays, code):
    (home := tmp_path / "home").mkdir()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    job = ["log", next(iter(rendered_trays)), "-o", tmp_path / "out", "--row-length", "1m", "--model", "fast"]
    subprocess.run([sys.executable, "-c", code, *job], env=inherited | {"HOME": str(home)}, check=True)
    assert list(home.iterdir()) == []
