import errno
import os
import sys
import unicodedata

import pytest

from lithoscope.errors import UsageError
from lithoscope.files import OutputFolder, find_inputs, write_atomically

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names and limits")


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("theirs")


def names_in(*inputs):
    return [file.name for file in find_inputs(inputs, {".jpg"})]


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
        out.write("edited.jpg", b"").write_text("by the user")
        out.remove("edited.jpg")
    assert names_in(tmp_path) == ["tray.jpg"]
