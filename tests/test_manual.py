import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lithoscope.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]


def anchors_in(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors_in(target)


def test_the_tutorial_ends_in_a_log_to_issue(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    for name, content in re.findall(r"as `(\w+\.\w+)`[^`]*```(?:toml|csv)\n([^`]+)", tutorial):
        Path(name).write_text(content)
    for command in re.findall(r"^lithoscope (?!review)(.+)", tutorial, re.M):
        result = CliRunner().invoke(app, shlex.split(command))
        assert result.exit_code == 0, result.output
    assert "DEMO-01: 5 photos, 6-20.9 m" in result.stdout
    assert Path("out/log.pdf").exists()
    assert all(word in Path("out/log.ags").read_text() for word in ("J2417", "GNEISS", "calibrated"))
