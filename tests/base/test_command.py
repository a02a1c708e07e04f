"""What the command does on systems that are unlike the developer's."""

import os
import subprocess
import sys

import numpy as np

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
