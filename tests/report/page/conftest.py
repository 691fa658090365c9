import os
import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import sync_playwright

from clinsts.report.report import ReportOptions, write_page
from tests.report.page.ward import ward


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program and not os.environ.get("CI"):
        pytest.skip("Chromium is not on the PATH")
    assert program, "CI must install Chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def ward_report(tmp_path_factory):
    path = tmp_path_factory.mktemp("ward") / "report.html"
    write_page(ward(), str(path), ReportOptions())
    return path


@pytest.fixture
def write_report(tmp_path):
    def write_report(scan, **options):
        write_page(scan, str(tmp_path / "report.html"), ReportOptions(**options))
        return tmp_path / "report.html"

    return write_report


@pytest.fixture(scope="module")
def tab(browser):
    """One browser tab serves a module, as a new one costs more than most tests."""
    page = browser.new_page()
    page.set_default_timeout(60_000)
    return page


@pytest.fixture
def visit(tab, ward_report):
    """Every page must also run without an error, and ask for nothing but itself."""
    problems, requests, files = [], set(), set()
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: problems.append(message.text),
        "request": lambda request: requests.add(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(section, report=ward_report, size=(1280, 720), media=None, **place):
        tab.goto("about:blank")
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        tab.emulate_media(**{"color_scheme": "light", "forced_colors": "none"} | (media or {}))
        files.add(report.as_uri())
        tab.goto(f"{report.as_uri()}#{section}?{urlencode(place)}")
        return tab

    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (problems, requests) == ([], files)
