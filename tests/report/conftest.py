"""Small generated results of every kind, and a real Chromium to open their pages in."""

import os
import shutil
from dataclasses import dataclass

import pytest

from tests.report.results import result


@dataclass
class Visit:
    page: object
    requests: list
    errors: list


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("HELDOUT_CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not path:
        if os.environ.get("CI"):
            pytest.fail("Chromium is missing, and the browser tests must not be skipped in CI")
        pytest.skip("needs Chromium on PATH, or its path in HELDOUT_CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def visit(browser, tmp_path_factory):
    """Open a result's page from a file, as a reader would. A page is opened once for each set of options."""
    folder, visits = tmp_path_factory.mktemp("pages"), {}

    def open_page(name, width=1280, height=800, **options):
        key = (name, width, height, *options.items())
        if key not in visits:
            file = folder / f"{name}.html"
            file.write_text(result(name).to_html(), "utf-8")
            page = browser.new_page(viewport={"width": width, "height": height}, **options)
            seen = visits[key] = Visit(page, [], [])
            page.on("request", lambda request: request.url != file.as_uri() and seen.requests.append(request.url))
            page.on("pageerror", lambda error: seen.errors.append(str(error)))
            page.on("console", lambda line: line.type in ("error", "warning") and seen.errors.append(line.text))
            page.goto(file.as_uri())
            page.wait_for_selector("body[data-drawn]", timeout=120_000)
        return visits[key]

    return open_page
