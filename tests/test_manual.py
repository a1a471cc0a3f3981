"""The manual's links lead somewhere, and the flags and files that it names exist."""

import re
from pathlib import Path

import pytest

from tests.support.commands import commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]

pytestmark = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_and_paths_lead_somewhere(page):
    text = page.read_text("utf-8")
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    for path in re.findall(r"`((?:app|model|tests|web|benchmarks)/[\w./]*)", text):
        assert (ROOT / path).exists(), path


def test_commands_have_the_flags_that_the_page_gives_them(page):
    for name, command in commands():
        flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        for line in re.findall(rf"(?<![\w:/-])inkdigit {name} ([^`#\n]*)", page.read_text("utf-8")):
            assert set(re.findall(r"--[\w-]+", line)) <= flags, f"{name} {line}"
