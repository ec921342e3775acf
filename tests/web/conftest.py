import functools
import os
import shutil

import pytest
from browsing import DESKTOP
from playwright.sync_api import expect, sync_playwright

PROGRAMS = {
    "chromium": ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"],
    "firefox": ["firefox-esr", "firefox"],
}
FIREFOX = {
    # Playwright never hears of a page that comes back from Firefox's cache.
    "browser.sessionhistory.max_total_viewers": 0,
    # The rest only saves CPU time, since there is no GPU to draw the frames.
    "layout.frame_rate": 20,
    "fission.autostart": False,
    "dom.ipc.processCount": 1,
    "dom.ipc.keepProcessesAlive.web": 1,
    "dom.ipc.processPrelaunch.enabled": False,
    "extensions.enabledScopes": 0,
}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def launch():
    with sync_playwright() as playwright:

        @functools.cache
        def launched(name):
            found = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
            if not found and not os.environ.get("CI"):
                pytest.skip(f"it needs {name}")
            channel = "moz-firefox" if name == "firefox" else None
            browser = playwright[name].launch(
                executable_path=found, channel=channel, firefox_user_prefs=FIREFOX
            )
            window = browser.new_context(viewport=DESKTOP)
            window.new_page()  # It keeps the window open. A new one costs three times a new tab.
            return window

        yield launched


@pytest.fixture
def browser(request, launch):
    return launch(getattr(request, "param", "chromium"))


@pytest.fixture
def page(browser):
    """A page that must raise no error, and ask nothing of any other host."""
    page, problems = browser.new_page(), []
    page.set_default_timeout(60_000)

    def on_message(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            problems.append(message.text)

    page.on("console", on_message)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append("a name ran as a script"))
    ours = ("http://127.0.0.1", "file:", "data:")
    page.on("request", lambda asked: asked.url.startswith(ours) or problems.append(asked.url))
    yield page
    page.close()
    browser.clear_cookies()
    assert problems == []
