"""The README's pictures, taken of a fresh `holdfast up --demo`. scripts/screenshots runs this."""

import os
import tempfile
from pathlib import Path

from tests.support.browser import chromium, session_cookies, settle, watched_page
from tests.support.environment import ROOT, isolate
from tests.support.processes import Server

IMAGES = ROOT / "docs" / "images"
LARGEST = 400_000
QUERY = "A customer says their box never arrived. What do we do?"


def take(page, name, path):
    page.goto(path)
    settle(page)
    size = len(page.screenshot(path=IMAGES / f"{name}.png"))
    print(f"docs/images/{name}.png: {size // 1000} KB")
    if page.problems or size > LARGEST:
        raise SystemExit(f"{name}.png is not fit to publish: {page.problems or 'too large'}")


def main():
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        isolate(os.environ, Path(folder))
        with Server(folder, "--demo") as server, chromium() as browser:
            page = watched_page(browser, server.url, session_cookies(browser, server))
            receipt = server.post("recall", space="sample", lane="helpdesk", query=QUERY)["receipt"]
            page.goto("/map/")
            page.wait_for_selector("#topics li")
            take(page, "map", f"/map/?space=sample&receipt={receipt}")
            take(page, "receipt", f"/receipts/{receipt}/")
            take(page, "lanes", "/lanes/")
            take(page, "overview", "/")


if __name__ == "__main__":
    main()
