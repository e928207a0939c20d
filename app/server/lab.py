"""All visitors of one server process: who may enter, and when they are saved and forgotten."""

import atexit
import logging
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lrbm.engine.sweeps.executors import ClusterExecutor

from ..protocol.host import Host
from ..protocol.tab import Hello, Tab
from ..protocol.visitor import Visitor
from . import memory
from .browsers import Browser
from .courses import current_course
from .disk_budget import keep_within
from .folders import VisitorFolder, folder_for
from .migration import is_old, tab_name
from .options import MEGABYTE, ServerOptions
from .scheduler import Scheduler
from .warmup import warm_up

_log = logging.getLogger(__name__)
_STAYS_IN_MEMORY = 30.0  # after the tab has closed; then only the autosave is left
_BUDGET_EVERY = 10.0
_A_NEWCOMER = 32 * MEGABYTE


class Lab:
    """Admits tabs, and from a thread of its own has their work saved and their memory freed."""

    def __init__(self, options: ServerOptions) -> None:
        self.options = options
        self.scheduler = Scheduler(options.workers)
        self._memory = memory.MemoryBudget(options)
        self.ready = threading.Event()  # the kernels are compiled
        self._browsers: dict[Path, Browser] = {}
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._keeper = threading.Thread(target=self._keep_house, name="lrbm-keeper", daemon=True)

    @property
    def host(self) -> Host:
        """What the pages of a new browser get of this server."""
        options, address = self.options, self.options.scheduler
        return Host(
            options.backend,
            options.model_bytes,
            options.upload_bytes,
            partial(current_course, options.lessons),
            options.join_url,
            (lambda specs, data, _: ClusterExecutor(specs, data, address)) if address else None,
            lambda: self.scheduler.crowded,
            tempfile.TemporaryFile,
            memory=self._memory.allowance(),
        )

    def start(self) -> "Lab":
        # Every page needs the course. Reading it parses claims, which early 3.11 releases cannot safely do while the
        # keeper's thread parses too (CPython issue 106905).
        self.host.course()
        self._keeper.start()
        atexit.register(self.stop)
        return self

    def stop(self) -> int:
        """Save everyone, and return for how many that failed."""
        atexit.unregister(self.stop)
        self._stopped.set()
        self.scheduler.stop()
        with self._lock:
            browsers, self._browsers = list(self._browsers.values()), {}
        for visitor in (visitor for browser in browsers for visitor in browser.visitors.values()):
            visitor.tab = None
        failures = sum(not browser.save_now() for browser in browsers)
        for browser in browsers:
            for visitor in browser.visitors.values():
                visitor.close()
            browser.folder.release()
        return failures

    def connect(self, send: Callable[[str], None], is_open: Callable[[], bool]) -> Tab:
        """The server's end of a new transport."""
        return Tab(send, is_open, self._admit, self.scheduler.wake)

    def _admit(self, tab: Tab, hello: Hello) -> None:
        """Give the tab its visitor, or tell it why not. A tab takes its own pages back from any other."""
        root = self.options.autosaves
        own_old = [folder_for(root, hello.old_token)] if hello.old_token else []
        old = [path for token in hello.old_tokens if is_old(path := folder_for(root, token))]
        with self._lock:
            browser = self._browsers.get(path := folder_for(root, hello.token)) or Browser(
                self.host, VisitorFolder(path)
            )
            name = hello.tab or (
                tab_name(own_old[0]) if own_old else browser.free_name([*hello.closed, *map(tab_name, old)])
            )
            if refusal := self._refusal(browser, name):
                return tab.send_status(refusal)
            if browser.folder.is_wanted if path in self._browsers else not browser.folder.acquire():
                browser.folder.ask_for()  # another process has this visitor, and hands over within a second or two
                return tab.send_status("waiting")
            self._browsers[path] = browser
            browser.old_folders += [*own_old, *old]
            if name not in browser.visitors:
                browser.visitors[name] = Visitor(browser.host, name, browser.history)
                self.scheduler.add(browser.visitors[name], group=browser)
            visitor = browser.visitors[name]
            if visitor.tab:
                visitor.tab.send_status("moved")
            browser.left.pop(name, None)
            tab.send_status("welcome" if self.ready.is_set() else "compiling", tab=name)
            tab.attach(visitor, hello)

    def _refusal(self, browser: Browser, name: str) -> str | None:
        """Why there is no seat for that tab, as a status. One whose pages are still in memory always gets in."""
        if name in browser.visitors:
            return None
        if browser.open_tabs >= self.options.seat_share:
            return "too many tabs"
        has_seat = sum(each.open_tabs for each in self._browsers.values()) < self.options.capacity
        return None if has_seat and self._memory.has_room_for(_A_NEWCOMER) else "full"

    def _keep_house(self) -> None:
        try:
            warm_up(self.host)
        except Exception:
            _log.exception("Warming up failed")
        self.ready.set()
        self.scheduler.start()
        budget_due, count = 0.0, 0
        while not self._stopped.wait(0.5):
            now, before = time.monotonic(), count
            try:
                count = self._look_after_all(now)
                if now >= budget_due:
                    budget_due = now + _BUDGET_EVERY
                    self._share_disk()
            except Exception:
                _log.exception("Housekeeping failed")
            if count < before:
                memory.release()

    def _look_after_all(self, now: float) -> int:
        """Ask for the saves and departures that are due. Returns how many visitors are in memory."""
        with self._lock:
            browsers = list(self._browsers.values())
            departures = sorted((left for browser in browsers for left in browser.left.values()), reverse=True)
            # No more may stay in memory after they have left than may be present.
            surplus_since = departures[self.options.capacity] if len(departures) > self.options.capacity else -1.0
            for browser in browsers:
                self._look_after(browser, now, surplus_since)
            return sum(len(browser.visitors) for browser in browsers)

    def _look_after(self, browser: Browser, now: float, surplus_since: float) -> None:
        is_wanted = browser.folder.is_wanted
        for name, visitor in browser.visitors.items():
            if (tab := visitor.tab) and (is_wanted or tab.is_given_up or not tab.is_open()):
                if tab.is_open():
                    tab.send_status("moved" if is_wanted else "lost")
                visitor.tab, browser.left[name] = None, now
        if browser.is_save_due(now):
            self.scheduler.ask(next(iter(browser.visitors.values())), browser.save_a_while)
            return
        for name, left in browser.left.items():
            # One whose save failed stays, for as long as there is room and no other process waits.
            is_overdue = now - left > _STAYS_IN_MEMORY and not browser.last_save_failed
            if is_wanted or is_overdue or left <= surplus_since:
                self.scheduler.ask(browser.visitors[name], partial(self._forget, browser, name))

    def _forget(self, browser: Browser, name: str) -> bool:
        with self._lock:
            left = browser.left.get(name)
            if left is None or not browser.has_tried_saving_since(left) or browser.visitors[name].commands:
                return False
            del browser.left[name]
            self.scheduler.remove(visitor := browser.visitors.pop(name))
            visitor.close()
            if not browser.visitors:
                self._browsers.pop(browser.folder.path, None)
                browser.folder.release()
        return False

    def _share_disk(self) -> None:
        options, browsers = self.options, dict(self._browsers)
        least_room = options.autosave_bytes / options.capacity
        for path, room in keep_within(options.autosaves, options.autosave_bytes, least_room, list(browsers)).items():
            browsers[path].room = room
