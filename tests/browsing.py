"""Fixtures for tests in a real browser, and for the workbench with or without one."""

import os
import shutil
import threading
import time
from contextlib import ExitStack, closing
from functools import partial

import pytest
from jinja2 import BytecodeCache

UNTIL_SETTLED = """async () => {
    const deadline = Date.now() + 120_000;
    while (document.querySelector("[aria-busy]")) {
        if (Date.now() > deadline) throw new Error("the page did not settle");
        await new Promise((resume) => setTimeout(resume, 10));
    }
}"""


def program(name):
    if not (path := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {name} on PATH")
    return path


@pytest.fixture
def firefox():
    """By Selenium, since Playwright sends commands that Debian's Firefox lacks."""
    from selenium import webdriver

    if not shutil.which("geckodriver"):  # Debian has none, so not every machine can get it
        pytest.skip("needs geckodriver on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"))) as driver:
        yield driver


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


def sleep_for(seconds, _log):
    time.sleep(seconds)
    return seconds


def die(_log):
    os._exit(1)


def spell(name, keywords):
    from synthbn.cli import flags, main

    return flags.command_line(main, name, keywords)


@pytest.fixture(scope="session")
def workers():
    from synthbn.workbench.bench import Workers

    with closing(Workers()) as started:
        yield started


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


class Compiled(BytecodeCache):
    """Each test has an application of its own, which would otherwise compile the templates again."""

    def __init__(self):
        self.code = {}

    def load_bytecode(self, bucket):
        bucket.code = self.code.get(bucket.key)

    def dump_bytecode(self, bucket):
        self.code[bucket.key] = bucket.code


COMPILED = Compiled()


class Client:
    """The workbench's pages with no browser. It waits for long work, and follows a change to its page."""

    def __init__(self, folder, workers):
        from synthbn.workbench.app import make_app
        from synthbn.workbench.bench import Bench

        self.bench = Bench(folder, workers, spell)
        app = make_app(self.bench)
        app.testing = True
        app.jinja_env.bytecode_cache = COMPILED
        self.http = app.test_client()

    def get(self, url, status=200):
        while (response := self.http.get(url)).status_code == 202:
            pass
        assert response.status_code == status, response.text
        with response:
            return response.text

    def post(self, url, status=303, revision=None, **fields):
        """A file is given as (bytes, name)."""
        from io import BytesIO

        headers = {"X-Revision": revision or self.get("/revision")}
        while True:
            data = {
                key: (BytesIO(value[0]), value[1]) if isinstance(value, tuple) else value
                for key, value in fields.items()
            }
            with self.http.post(url, data=data, headers=headers) as response:
                if response.status_code != 202:
                    assert response.status_code == status, response.text
                    return response.location or response.text


@pytest.fixture
def client(folder, workers):
    return Client(folder, workers)


@pytest.fixture
def serve(folder, workers):
    """Starts a workbench on `folder`, and gives its address."""
    from synthbn.workbench.server import listening

    def serve(stack):
        server, address = stack.enter_context(listening(folder, 0, workers, spell))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        stack.callback(server.shutdown)
        return address

    with ExitStack() as stack:
        yield partial(serve, stack)


@pytest.fixture
def workbench(serve, browser):
    """A tab on the Start page, on a laptop's screen. A script's error, or a request to elsewhere, fails the test."""
    address, faults = serve(), []
    with closing(browser.new_context(viewport={"width": 1280, "height": 800})) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(sent.url))
        page.goto(address)
        yield page
    assert not faults


def settled(page):
    """Waits until the page, and the bar at its foot, show the result of what was last done."""
    page.evaluate(UNTIL_SETTLED)  # Playwright's own waits look again only every half second
    return page


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    return settled(page)
