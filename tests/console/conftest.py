"""A large store with one of everything, `bytesaw serve` over it, and a browser that notes whatever goes wrong."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from tests.console.samples import fill_store

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run"]
FLAGS += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def serving(dest):
    command = [sys.executable, "-m", "bytesaw", "serve", str(dest), "--port", "0"]
    environment = os.environ | {"BYTESAW_API_KEY": ""}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def chromium():
    found = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    return found or pytest.skip("there is no Chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    path = chromium()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    chromium()  # skips before the work is done
    folder = tmp_path_factory.mktemp("console")
    try:
        yield fill_store(folder)
    finally:
        shutil.rmtree(folder)  # pytest would keep its 300,000 files


@pytest.fixture(scope="module")
def url(store):
    with serving(store) as url:
        yield url


@pytest.fixture
def empty_url(browser, tmp_path):
    with serving(tmp_path) as url:
        yield url


@pytest.fixture
def errors():
    """What the page logged or threw. A test that expects some clears them."""
    return []


@pytest.fixture
def page(browser, url, errors):
    """The list of files. A test fails if the page logs an error or asks anything of another origin."""
    context = browser.new_context()
    context.set_default_timeout(15_000)
    page = context.new_page()
    foreign = []

    def note(request):
        origin = "/".join(page.url.split("/")[:3]) + "/"
        if not request.is_navigation_request() and not request.url.startswith(origin):
            foreign.append(request.url)

    page.on("request", note)
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.goto(url)
    page.get_by_role("table", name="Files").wait_for()
    yield page
    context.close()
    assert (errors, foreign) == ([], [])
