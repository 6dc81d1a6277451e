"""The manual's examples run, its links lead somewhere, and its reference pages match the code."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
REFERENCE = runpy.run_path(ROOT / "docs/reference.py")


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), names)
    assert any(
        getattr(value, "__module__", name).startswith("heldout") or name == "metrics" for name, value in names.items()
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("name", REFERENCE["PAGES"])
def test_reference_pages_are_current(name):
    assert (ROOT / "docs" / name).read_text("utf-8") == REFERENCE["PAGES"][name](), "run: python docs/reference.py"


def test_the_reference_finds_every_rule():
    sources = "".join(path.read_text("utf-8") for path in ROOT.glob("src/**/*.py"))
    assert {rule.code for rule in REFERENCE["rules"]()} == set(re.findall(r'Rule\(\s*code="(\w+)"', sources))
