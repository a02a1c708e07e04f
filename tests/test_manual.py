import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from lithoscope.cli.main import app
from lithoscope.drillcore.placing.names import read_names

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), ROOT / "labels" / "README.md"]


def anchors_in(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors_in(target)


def options_of(command):
    for each in getattr(command, "commands", {}).values():
        yield from options_of(each)
    yield from ({*param.opts, *param.secondary_opts} for param in command.params if param.opts[0][0] == "-")


def test_every_option_is_in_the_manual():
    told = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", " ".join(page.read_text("utf-8") for page in PAGES)))
    assert [names for names in options_of(get_command(app)) if not names & told] == [{"--version"}]


def test_file_names_are_read_as_the_manual_says():
    table = (ROOT / "docs" / "depths.md").read_text("utf-8")
    lines = re.findall(r"^\| `(.+)` \| (.+) \| ([\d.]+) \| ([\d.]+) \|$", table, re.M)
    assert lines
    for name, hole, top, base in lines:
        (place,), (in_folder,) = read_names([name.split("/")])
        assert (place.hole or in_folder, place.from_m, place.to_m) == pytest.approx(
            (hole, float(top), float(base)), abs=0.001
        )


def test_the_tutorial_ends_in_a_log_to_issue(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    for name, content in re.findall(r"as `(\w+\.\w+)`[^`]*```(?:toml|csv)\n([^`]+)", tutorial):
        Path(name).write_text(content)
    for command in re.findall(r"^lithoscope (?!review)(.+)", tutorial, re.M):
        result = CliRunner().invoke(app, shlex.split(command))
        assert result.exit_code == 0, result.output
    assert "DEMO-01: 5 photos, 6-21.05 m" in result.stdout
    assert Path("out/log.pdf").exists()
    assert all(word in Path("out/log.ags").read_text() for word in ("J2417", "GNEISS", "calibrated"))
    told = set(re.findall(r"\w+", (ROOT / "docs" / "outputs.md").read_text("utf-8")))
    for table in ("intervals", "pieces", "fractures", "markers", "photos"):
        assert set(Path(f"out/{table}.csv").read_text().partition("\n")[0].split(",")) <= told
