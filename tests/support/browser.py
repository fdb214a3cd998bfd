"""Launches Debian's Chromium through Playwright, and collects the errors that a page raises."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

TIMEOUT_MS = 120_000


@contextmanager
def launch_chromium():
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


@contextmanager
def open_page(browser, url, **options):
    """Yields a page at `url`. Fails on a logged error, a dialog or a request outside its origin."""
    page = browser.new_page(**{"viewport": {"width": 1440, "height": 860}} | options)
    page.set_default_timeout(TIMEOUT_MS)
    base_url = url if url.startswith("file:") else url.rpartition("/")[0] + "/"
    errors = []

    def record_console_error(message):
        if message.type == "error":
            errors.append(message.text)

    def record_external_request(request):
        if not request.url.startswith(base_url):
            errors.append(request.url)

    page.on("console", record_console_error)
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on("dialog", lambda dialog: errors.append(dialog.message))
    page.on("request", record_external_request)
    try:
        page.goto(url)
        yield page
    finally:
        page.close()
        assert not errors
