import shutil

import pytest
from coursework import ROOT
from machine import lacking, serving


@pytest.fixture(scope="session")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    executable = next(filter(None, map(shutil.which, names)), None)
    if executable is None:
        lacking("no Chromium or Chrome on PATH")
    from playwright.sync_api import expect, sync_playwright

    # Other tests keep both cores busy.
    expect.set_options(timeout=30_000)

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=executable, args=quiet)


@pytest.fixture(scope="session")
def site():
    """The built site. Building executes every chapter, and fails on a warning."""
    from jaxcourse.authoring.site.build import build
    from jaxcourse.authoring.sources import Checkout

    return build(Checkout(ROOT))


@pytest.fixture(scope="session")
def site_url(site):
    with serving(site) as address:
        yield address
