import shutil
import time

import pytest
from serving import Tab, running

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
PREFERENCES = {
    "browser.download.alwaysOpenPanel": False,  # which would take the keyboard
    "dom.push.connection.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.dns.disabled": True,
}
UNFINISHED = {".crdownload", ".part"}
LAUNCH = {
    "chromium": {"args": QUIET},
    # This channel drives a released Firefox, in a profile without updates or telemetry.
    "firefox": {"channel": "moz-firefox", "firefox_user_prefs": PREFERENCES},
}


@pytest.fixture(scope="session")
def address():
    with running() as address:
        yield address


@pytest.fixture
def tab(address):
    with Tab(address) as tab:
        yield tab


@pytest.fixture
def webct(examples):
    return (examples / "webct.csv").read_bytes()


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


# Playwright holds an event loop while it runs, so it is not left on for other modules' tests.
@pytest.fixture(scope="module", params=LAUNCH)
def browser(request, downloads):
    program = shutil.which(request.param)
    if program is None:
        pytest.skip(f"no {request.param} on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        kind = getattr(playwright, request.param)
        options = {"executable_path": program, "downloads_path": downloads}
        with kind.launch(**options, **LAUNCH[request.param]) as browser:
            yield browser


@pytest.fixture
def visit(browser, address):
    """Opens the page. The test fails on any console error or outside request."""
    faults, contexts, servers = [], [], [f"{address}/"]

    def check(request):
        if not request.url.startswith((*servers, "blob:", "data:", "file:")):
            faults.append(request.url)

    def visit(url=address, **options):
        context = browser.new_context(**{"locale": "en-GB", **options})
        contexts.append(context)
        servers.append(url.partition("#")[0])
        context.set_default_timeout(120_000)  # the first test may have to compile
        context.on("request", check)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page = context.new_page()
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def download(downloads, tmp_path):
    """Presses a download button, and gives the file that the browser saved.

    The folder is watched, since Playwright reports no download of a blob in Firefox.
    """

    def download(page, what):
        button = page.locator(f"[data-download$='{what}']").first
        target = tmp_path / button.get_attribute("data-name").replace("/", "_")
        button.click()
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            match list(downloads.iterdir()):
                case [file] if file.suffix not in UNFINISHED and file.stat().st_size:
                    return file.replace(target)
            time.sleep(0.02)
        pytest.fail(f"{what} was not saved: {list(downloads.iterdir())}")

    return download
