"""A real server in a process of its own, and Chromium to look at it."""

import os
import re
import shutil
import sys
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from playwright.sync_api import expect
from server_process import ServerProcess

PATIENCE = int(os.environ.get("LRBM_TEST_PATIENCE_MS", 90_000))  # the first page waits for the kernels to compile
expect.set_options(timeout=PATIENCE)
# This machine, by a name that is not localhost: to Chromium, plain HTTP from there is as insecure as in a room.
ROOM_NAME, ROOM_ADDRESS = "room.test", "127.0.0.2" if sys.platform == "linux" else "127.0.0.1"
# The headless shell first: for each visitor the others build a window, which costs more than loading the page.
_PROGRAMS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
FORBID_DATABASES = "indexedDB.open = () => { throw new DOMException('Denied', 'SecurityError') }"
FORBID_STORAGE = """
for (const name of ["localStorage", "sessionStorage"]) {
  Object.defineProperty(window, name, {configurable: true, get() { throw new DOMException("Denied", "SecurityError") }})
}"""


def launch_options():
    path = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    return {"executable_path": path, "args": [*quiet, f"--host-resolver-rules=MAP {ROOM_NAME} {ROOM_ADDRESS}"]}


def launch(playwright):
    return playwright.chromium.launch(**launch_options())


def before_the_worker_starts(tab, script):
    """Playwright's own scripts do not reach a worker."""

    def prefixed(route):
        route.fulfill(response=(response := route.fetch()), body=f"{script};\n{response.text()}")

    tab.page.context.route("**/files/*/stored_files.js", prefixed)


class Server(ServerProcess):
    """`lrbm serve` with those arguments, on a free port."""

    def __init__(self, *arguments, autosaves=None, port=0):
        super().__init__()
        self.autosaves = autosaves or self.folder / "autosaves"
        command = sys.executable, "-m", "lrbm", "serve", "--port", port, "--autosaves", self.autosaves, *arguments
        found = re.search(r"http://\S+", self._start(*command))
        assert found, self.log
        self.url, self.port = found[0], urlsplit(found[0]).port

    @cached_property
    def key(self):
        """The lecturer's, which it prints last."""
        return next(line for line in self.process.stdout if "lecturer's key" in line).split()[-1]


class Tab:
    """A visitor. `page` is Playwright's; `faults` collects script errors and requests to other hosts."""

    def __init__(self, context, url):
        self.page, self.url, self.faults = context.new_page(), url, []
        self.page.set_default_timeout(PATIENCE)
        self.page.on("pageerror", lambda error: self.faults.append(f"{error}\n{error.stack}"))
        self.page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        self.page.on("request", self._check_host)

    def _check_host(self, request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob") and address.netloc != urlsplit(self.url).netloc:
            self.faults.append(f"A request to {request.url}")

    def open(self, **query):
        self.saved()
        self.page.goto(f"{self.url}?{urlencode(query)}" if query else self.url)
        return self.ready()

    def reload(self):
        self.saved().page.reload()
        return self.ready()

    def saved(self):
        """Wait until a site has stored the effect of every command, which takes less time than a person's reload."""
        self.page.wait_for_function("document.body?.dataset.storage !== 'saving'", polling=50)
        return self

    def ready(self):
        self.page.wait_for_selector("body[data-status=ready][data-frames]")
        return self

    def settle(self):
        """Wait until every command has been answered, and its effect shown."""
        self.page.wait_for_function("!Number(document.body.dataset.waiting)")

    def click(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()
        self.settle()

    def set(self, label, value, within=None):
        """Move the visible slider, or choose or type in the visible field, of that label."""
        field = (within or self.page).get_by_label(label, exact=True).locator("visible=true").last
        if field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(str(value))
        elif isinstance(value, bool):
            field.set_checked(value)
        else:
            field.fill(str(value))
            field.blur()
        self.settle()

    def tool(self, title):
        """Open one of Explore's tools, and return its dialog."""
        self.click("Tools")
        self.click(title, self.page.locator(".menu-list"))
        return self.page.get_by_role("dialog", name=title)

    def view(self, name):
        return self.page.locator(f"[data-view={name}]")

    def shown(self, part):
        """What that part of the server shows now."""
        return self.page.evaluate("async part => (await import('lab/wire.js')).current(part)", part)

    def until(self, part, condition):
        """Wait for a JavaScript condition on `shown`, such as "shown.progress.finished"."""
        self.page.evaluate("async () => { window.wire = await import('lab/wire.js') }")
        self.page.wait_for_function(f"(shown => {condition})(wire.current('{part}'))", polling=50)
        return self.shown(part)

    def download(self, action):
        """The path of the file that `action()` downloads."""
        with self.page.expect_download() as download:
            action()
        return Path(download.value.path())

    def upload(self, action, *paths):
        """Give those files to the chooser that `action()` opens."""
        with self.page.expect_file_chooser() as chooser:
            action()
        chooser.value.set_files(list(paths))

    def error(self):
        """The text of the newest error message, which is then dismissed."""
        notice = self.page.locator(".notice.error").last
        text = notice.locator("p").inner_text()
        notice.get_by_role("button").click()
        return text
