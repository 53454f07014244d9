"""Real Chromium on the console. Import the fixtures into a conftest: `browser`, `visit`, `site`.

A page from `visit` fails its test on a script error, a breach of the Content-Security-Policy,
a request to another host, or an answer of 500.
"""

import os
import re
import shutil
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from django.contrib.auth import get_user_model
from django.test import Client
from playwright.sync_api import expect, sync_playwright

# Without a GPU, Chromium offers WebGL only when asked to draw it in software. Whole pages are drawn faster without.
FLAGS = ["--enable-unsafe-swiftshader", "--use-angle=swiftshader", "--disable-gpu-compositing"]
DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}
# It only ends a hang: it measures nothing.
DEADLINE_MS = 90_000
REPORT_BREACHES = """document.addEventListener("securitypolicyviolation", (event) =>
    console.error(`Content-Security-Policy: ${event.violatedDirective} ${event.blockedURI}`))"""

expect.set_options(timeout=DEADLINE_MS)


@contextmanager
def chromium():
    """The one on PATH, else the one from `playwright install chromium`."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright's event loop runs, no other can start in this thread."""
    with pytest.MonkeyPatch.context() as patch, chromium() as launched:
        # Django takes that loop for a sign of asynchronous code. These tests are synchronous.
        patch.setitem(os.environ, "DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield launched


@pytest.fixture
def site(store, live_server):
    """The console over a socket, on this test's own store, for `visit`. No job runs unless the test calls it."""
    client, name = Client(), settings.SESSION_COOKIE_NAME
    client.force_login(get_user_model().objects.get_or_create(username="operator")[0])
    cookie = {"name": name, "value": client.cookies[name].value, "url": live_server.url}
    return SimpleNamespace(url=live_server.url, cookies=[cookie])


def login_link(server):
    return re.search(r"http\S+", server.run("login-link", check=True).stdout)[0]


def session_cookies(browser, server):
    """Signs in as an operator does, once for each server."""
    if not hasattr(server, "cookies"):
        context = browser.new_context()
        assert context.request.get(login_link(server), max_redirects=0, timeout=DEADLINE_MS).status == 302
        server.cookies = context.cookies()
        context.close()
    return server.cookies


def watched_page(browser, url, cookies=(), **context_options):
    """A page with `.problems`. `page.goto` takes paths."""
    context = browser.new_context(**{"base_url": url, "viewport": DESKTOP, **context_options})
    context.set_default_timeout(DEADLINE_MS)
    context.add_cookies(list(cookies))
    context.add_init_script(REPORT_BREACHES)
    page = context.new_page()
    page.problems = problems = []

    def on_console(message):
        # Chromium logs every 4xx, which a test may well have asked for. `on_response` judges those.
        refusal = re.match("Failed to load resource|Response Status Error Code 4", message.text)
        if message.type == "error" and not refusal:
            problems.append(f"console: {message.text}")

    def on_request(request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob") and address.netloc != urlsplit(url).netloc:
            problems.append(f"request to another host: {request.url}")

    def on_response(response):
        if response.status >= 500 or (response.status >= 400 and "/static/" in response.url):
            problems.append(f"{response.status}: {response.url}")

    page.on("pageerror", lambda error: problems.append(f"script error: {error} {error.stack}"))
    page.on("console", on_console)
    page.on("request", on_request)
    page.on("response", on_response)
    return page


@pytest.fixture
def visit(browser):
    """`visit(server, "/lanes/", viewport=PHONE, color_scheme="dark")` gives a signed-in page."""
    pages = []

    def open_page(server, path="/", *, signed_in=True, **context_options):
        cookies = session_cookies(browser, server) if signed_in else ()
        pages.append(watched_page(browser, server.url, cookies, **context_options))
        assert "script-src 'self'" in pages[-1].goto(path).headers["content-security-policy"]
        return pages[-1]

    yield open_page
    for page in pages:
        page.context.close()
    problems = [problem for page in pages for problem in page.problems]
    assert not problems, problems


def settle(page):
    """Until charts and the map are drawn, and htmx has its answers."""
    busy = "[data-chart]:not([data-drawn]), .htmx-request, #map[aria-busy=true]"
    expect(page.locator(busy)).to_have_count(0)


def serious_findings(page):
    """What axe rates as serious or critical, each with the first element that has it."""
    violations = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    return [
        f"{found['id']}: {found['nodes'][0]['html'][:200]} ({found['nodes'][0]['failureSummary']})"
        for found in violations
        if found["impact"] in ("serious", "critical")
    ]


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
