import errno
import os
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from lithoscope.errors import LithoscopeError, UsageError
from lithoscope.files import STATE_FOLDER, OutputFolder, find_inputs, write_atomically

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names and limits")


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("theirs")


def names_in(*inputs):
    return [file.name for file in find_inputs(inputs, {".jpg"})]


def results_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and STATE_FOLDER not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def test_inputs_come_in_natural_order_without_clutter(tmp_path):
    touch(tmp_path, "box 10.JPG", "Box 2.jpg", "._box 1.jpg", "Thumbs.db", ".git/a.jpg", "__MACOSX/b.jpg")
    assert names_in(tmp_path) == ["Box 2.jpg", "box 10.JPG"]


def test_a_file_that_is_named_twice_is_read_once(tmp_path):
    touch(tmp_path, "a/1.jpg")
    assert names_in(tmp_path, tmp_path / "a", tmp_path / "a/../a/1.jpg") == ["1.jpg"]


def test_one_name_in_two_folders_stays_two_names(tmp_path):
    touch(tmp_path, "a/wet/1.jpg", "b/wet/1.jpg", "b/dry/1.JPG", "b/2.jpg")
    assert names_in(tmp_path) == ["a/wet/1.jpg", "2.jpg", "dry/1.JPG", "b/wet/1.jpg"]


@only_linux
def test_odd_names_become_distinct_text(tmp_path):
    composed = "й.jpg"
    touch(tmp_path, composed, unicodedata.normalize("NFD", composed), os.fsdecode(b"\xd1\xea.jpg"))
    (tmp_path / "loop.jpg").symlink_to(tmp_path / "loop.jpg")
    assert len({name.encode() for name in names_in(tmp_path)}) == 4


def test_a_missing_input_is_wrong_usage(tmp_path):
    with pytest.raises(UsageError, match="nowhere does not exist"):
        names_in(tmp_path / "nowhere")


def test_an_unreadable_folder_is_not_passed_over(tmp_path, monkeypatch):
    def refuse(path):
        raise PermissionError(errno.EACCES, "Permission denied", path)

    with monkeypatch.context() as patch, pytest.raises(UsageError, match="Permission denied"):
        patch.setattr(os, "scandir", refuse)
        names_in(tmp_path)


@pytest.mark.parametrize("folder", [".", "out"])
def test_results_are_not_input(tmp_path, folder):
    touch(tmp_path, "tray.jpg")
    with OutputFolder(tmp_path / folder, "log") as out:
        out.write("overlays/Ящ 100%.jpg", b"")
        write_atomically(out.state / "preview.jpg", b"")
    assert names_in(tmp_path) == ["tray.jpg"]


def test_other_peoples_files_are_never_touched(tmp_path):
    touch(tmp_path, "a.csv")
    with OutputFolder(tmp_path, "log") as out:
        out.remove("a.csv")
        with pytest.raises(UsageError, match=r"a\.csv was not made by Lithoscope"):
            out.write("a.csv", "ours")
        with pytest.raises(UsageError):
            out.write_set([("b.csv", "ours"), ("a.csv", "ours")], old=["a.csv"])
    assert results_in(tmp_path) == {"a.csv": "theirs"}


@only_linux
def test_a_name_with_a_line_break_claims_no_other(tmp_path):
    touch(tmp_path, "notes")
    for _ in range(2):
        with OutputFolder(tmp_path, "log") as out:
            out.write("box\nnotes", "ours")
            assert out.made() == {"box\nnotes"}


def test_a_removed_name_is_free_for_the_user(tmp_path):
    with OutputFolder(tmp_path, "log") as out:
        out.write_set([("a", "old"), ("b", "old")], old=[])
        out.write_set([("a", "new")], old=out.made())
    touch(tmp_path, "b")
    with OutputFolder(tmp_path, "log") as out:
        assert out.made() == {"a"}
    assert results_in(tmp_path) == {"a": "new", "b": "theirs"}


def test_out_cannot_be_a_file(tmp_path):
    touch(tmp_path, "out")
    with pytest.raises(UsageError, match="Cannot write to"), OutputFolder(tmp_path / "out", "log"):
        pass


def test_a_full_disk_keeps_the_old_results(tmp_path, monkeypatch):
    def half(path, content):
        path.write_text("half")
        if content == b"too much":
            raise OSError(errno.ENOSPC, "No space left on device")

    with OutputFolder(tmp_path, "log") as out:
        out.write("a", "old")
        monkeypatch.setattr(Path, "write_bytes", half)
        for write in (
            lambda: out.write("b", "too much"),
            lambda: out.write_set([("a", "new"), ("b", "too much")], old=["a"]),
            lambda: write_atomically(tmp_path / "b", "too much"),
        ):
            with pytest.raises(LithoscopeError, match="b: No space left"):
                write()
    assert results_in(tmp_path) == {"a": "old"}
    assert not [*(out.state / "drafts").iterdir()]
    touch(tmp_path, "b")
    with OutputFolder(tmp_path, "log") as out:
        assert out.made() == {"a"}


DIES = """
import os, sys
from lithoscope.files import OutputFolder
steps = iter(range(int(sys.argv[2]), -1, -1))
def die_in_time(event, _):
    if event in ("open", "os.rename", "os.remove") and next(steps) == 0:
        os._exit(9)
with OutputFolder(sys.argv[1], "log") as out:
    sys.addaudithook(die_in_time)
    out.write_set([("a", "new"), ("c/d", "new")], old=out.made())
    os._exit(0)
"""


def test_a_job_killed_at_any_step_leaves_no_mixture_and_resumes(tmp_path):
    for step in range(100):
        with OutputFolder(tmp_path, "log") as out:
            out.write_set([("a", "old"), ("b", "old")], old=out.made())
        assert results_in(tmp_path) == {"a": "old", "b": "old"}
        status = subprocess.run([sys.executable, "-c", DIES, tmp_path, str(step)]).returncode
        assert set(results_in(tmp_path).values()) in (set(), {"old"}, {"new"})
        if status != 9:
            break
    assert step > 8
    assert results_in(tmp_path) == {"a": "new", "c/d": "new"}


HOLDS = """
import sys
from lithoscope.files import OutputFolder
with OutputFolder(sys.argv[1], "log"):
    print(flush=True)
    input()
"""


def test_a_second_job_is_refused_until_the_first_is_gone(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDS, tmp_path], **pipes) as first:
        first.stdout.readline()
        with pytest.raises(UsageError, match="Another job"), OutputFolder(tmp_path, "log"):
            pass
        first.kill()
    with OutputFolder(tmp_path, "log", wait_s=10) as out:
        assert out.write("a", "new").read_text() == "new"
