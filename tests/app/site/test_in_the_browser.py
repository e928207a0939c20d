"""What only a site does, in Chromium: loading, storage, several tabs, offline and newer builds."""

import re
import shutil
import zipfile

import pytest
from browser import FORBID_DATABASES, Tab, before_the_worker_starts, expect, launch_options
from static_site import SiteServer

import lrbm
from lrbm import assets
from lrbm.app.site.output import SiteFiles

ENDLESS = {"preset": "classroom", "data": "bars-and-stripes-8", "start": "new", "updates": 1_000_000}


@pytest.fixture
def tab(site_server, new_tab):
    return new_tab(site_server.url, service_workers="block")


def progress(tab):
    return tab.shown("page")["progress"]


def about(tab):
    return tab.page.evaluate("async () => (await import('lab/facts.js')).facts.site")


def trained(tab, **query):
    """The update at which a new run has been paused, and saved."""
    tab.open(**ENDLESS | query).until("page", "shown.progress.update > 5")
    tab.click("Pause")
    return progress(tab.saved())["update"]


def forgive(tab, pattern):
    tab.faults[:] = [fault for fault in tab.faults if not re.search(pattern, fault)]


def downloaded_updates(tab, folder):
    zipfile.ZipFile(tab.download(lambda: tab.click("Download my work"))).extractall(folder)
    return [lrbm.load(path).update for path in sorted(folder.glob("*.npz"))]


def test_it_trains_and_goes_on_offline_until_a_newer_build_takes_over(site_folder, new_tab, cli, tmp_path):
    folder = shutil.copytree(site_folder, tmp_path / "served" / "course" / "lab")
    with SiteServer(folder) as server:
        tab = new_tab(server.url)
        tab.page.goto(server.url)
        expect(tab.page.locator("#status progress")).to_be_visible()
        first = about(tab.ready())
        fetched = set(re.findall(r"/lab/(files/\S+)", server.log))
        fetched -= {piece for file in first["later"].values() for piece in file["pieces"]}
        assert 5e6 < sum((folder / name).stat().st_size for name in {"index.html", *fetched}) <= 15e6
        tab.click("Reset")
        tab.click("Play")
        tab.until("page", "shown.progress.update > 5")
        tab.click("Pause")
        reached = progress(tab)
        assert reached["backend"] == "wasm"
        tab.page.wait_for_selector("body[data-offline=ready]")
        assert tab.page.locator(".kept-offline").evaluate("note => getComputedStyle(note).display") == "inline"
        assert " 404 " not in server.log

    tab.page.context.set_offline(True)
    assert progress(tab.reload()) == reached
    tab.click("Play")
    tab.until("page", f"shown.progress.update > {reached['update']}")
    tab.set("Preset", "lrbm")
    tab.click("Undo: bring back " + tab.shown("history")["undo"])
    reached = progress(tab)
    tab.page.get_by_role("link", name="Learn").click()
    expect(tab.page.get_by_role("link", name="Our own lesson")).to_be_visible()
    tab.page.get_by_role("link", name="Explore").click()
    tab.until("page", "shown.progress")
    tab.page.context.set_offline(False)

    assert cli("site", "--out", folder)[0] == 0  # without the lesson
    with SiteServer(folder, server.port) as server:
        second = Tab(tab.page.context, server.url).open()
        expect(tab.page.locator("#status")).to_contain_text("perhaps in a newer version")
        assert progress(second) == reached
        newer = about(second)
        second.page.evaluate("setInterval(async () => { window.kept = await caches.keys() }, 100)")
        second.page.wait_for_function("name => `${window.kept}` === name", arg=f"lrbm:{server.url}:{newer['build']}")
        assert newer["python"]["lab"]["pieces"][0] in server.log
        assert not [name for name in ("wasm", "packages") if newer["python"][name]["pieces"][0] in server.log]
    assert not second.faults


def test_a_page_that_a_host_sends_in_a_file_s_place_is_not_kept(site_folder, new_tab, tmp_path):
    install = """async () => {
        const {installing} = await navigator.serviceWorker.register("service-worker.js")
        await new Promise((resolve) => installing.addEventListener("statechange", resolve))
        return installing.state
    }"""
    folder = shutil.copytree(site_folder, tmp_path / "served" / "course" / "lab")
    with SiteServer(folder) as server:
        tab = new_tab(server.url)
        tab.page.goto(f"{server.url}?embed=none")  # a page that does not start the engine
        piece = about(tab)["python"]["loader"]["pieces"][0]
        (folder / piece).unlink()
        (folder / piece).mkdir()  # which is answered with a listing
        assert tab.page.evaluate(install) == "redundant"
        assert tab.page.evaluate("async piece => await caches.match(piece) === undefined", piece)


def test_in_moodle_s_frame_the_whole_lab_opens_and_work_outlasts_an_edit(site_folder, new_tab, tmp_path):
    (resource := tmp_path / "mod_resource" / "content").mkdir(parents=True)
    for revision in "1", "2":
        shutil.copytree(site_folder, resource / revision)
    with SiteServer(resource) as server:
        tab = new_tab(f"{server.url}1/index.html", service_workers="block")
        reached = trained(tab, embed=1)
        expect(tab.page.locator(".notice")).to_have_count(0)
        tab.url = f"{server.url}2/index.html"
        assert progress(tab.open(embed=1))["update"] == reached


def test_tabs_share_one_history_and_outlive_a_killed_one(tab):
    first = trained(tab)
    second = Tab(tab.page.context, tab.url)
    other = trained(second, seed=1)
    assert not second.page.workers
    tab.page.context.new_cdp_session(tab.page).send("Emulation.setScriptExecutionDisabled", {"value": True})
    with second.page.expect_navigation():  # the first tab, and its worker, vanish without a word
        tab.page.close()
    assert progress(second.ready())["update"] == other
    second.click("History")
    expect(second.page.locator(".history .entries > li")).to_contain_text([f"update {first:,},"])
    assert not second.faults


def test_a_dead_worker_restarts_from_the_last_save_but_not_for_ever(tab):
    def kill_worker():
        with tab.page.expect_event("load"):
            tab.page.workers[0].evaluate("setTimeout(() => { throw new Error('a fatal error') })")
        return tab.ready()

    tab.page.add_init_script("localStorage.setItem('lrbm-kernels', 'simd')")
    reached = trained(tab)
    assert progress(kill_worker())["update"] == reached
    tab.page.evaluate("sessionStorage.setItem(`lrbm-death:${new URL('.', location)}`, Date.now())")  # however slow
    assert kill_worker().shown("page")["source"]["preset"] == "lsrbm"
    expect(tab.page.locator(".notice")).to_contain_text("stopped twice")
    assert f"update {reached:,}," in tab.shown("history")["undo"]
    forgive(tab, "a fatal error")


def test_with_full_storage_the_lab_carries_on_and_keeps_the_last_save(tab, tmp_path):
    quota = {"origin": tab.url.removesuffix("/course/lab/"), "quotaSize": 800_000}
    tab.page.context.new_cdp_session(tab.page).send("Storage.overrideQuotaForOrigin", quota)
    reached = 8
    tab.open(**ENDLESS | {"data": "bars-and-stripes-3", "updates": reached}).until("page", "shown.progress.finished")
    tab.click("History")  # any command, which a save follows
    tab.click("Close")
    tab.saved().set("Preset", "stack")
    expect(tab.page.locator(".notice", has_text="storage is full")).to_be_visible()
    assert sorted(downloaded_updates(tab, tmp_path)) == [reached, progress(tab)["update"]]
    assert progress(tab.reload())["update"] == reached


def test_answers_are_kept_where_a_run_does_not_fit(site_server, chromium, tmp_path):
    # A profile on the disk: in a private one, Chromium goes on counting the bytes of a write that it refused.
    with chromium.browser_type.launch_persistent_context(
        tmp_path, service_workers="block", **launch_options()
    ) as context:
        tab = Tab(context, site_server.url)
        quota = {"origin": tab.url.removesuffix("/course/lab/"), "quotaSize": 800_000}
        context.new_cdp_session(tab.page).send("Storage.overrideQuotaForOrigin", quota)
        expect(tab.open(preset="stack").page.locator(".notice", has_text="storage is full")).to_be_visible()
        step = {"page": "learn", "lesson": "energy"}
        tab.page.evaluate("async query => (await import('lab/wire.js')).send('lab', 'go', {query})", step)
        tab.page.locator(".choice").first.click()
        tab.page.locator(".question > button").dispatch_event("click")  # the notice may cover it
        tab.page.wait_for_selector(".step[data-stage=ran]")
        assert tab.saved().page.get_attribute("body", "data-storage") == "full"
        expect(tab.reload().page.locator(".choice input").first).to_be_checked()


def test_with_storage_blocked_the_lab_carries_on_and_offers_the_download(tab, tmp_path):
    before_the_worker_starts(tab, FORBID_DATABASES)
    reached = trained(tab)
    expect(tab.page.locator(".notice")).to_contain_text("store nothing here")
    assert downloaded_updates(tab, tmp_path) == [reached]


def test_what_a_browser_cannot_do_or_may_not_keep_is_said_in_words(tab):
    images = (assets.FOLDER / "mnist" / "train-images-idx3-ubyte.gz").read_bytes()
    piece = f"**/{SiteFiles().add_pieces(images)['pieces'][1]}"
    tab.page.context.route(piece, lambda route: route.abort())
    tab.open(maps=64, stride=1, start="new").page.evaluate("localStorage.removeItem('lrbm-told-of-clearing')")
    assert "the limit is 256 MB" in tab.error()
    tab.click("Train on")
    assert "could not be fetched" in tab.error()
    tab.page.context.route(piece, lambda route: route.fulfill(content_type="text/html", body="Log in"))
    tab.click("Play")
    assert "could not be fetched" in tab.error()
    tab.page.context.unroute_all()
    tab.click("Play")
    tab.until("page", "shown.progress.update > 4000")
    expect(tab.page.locator(".notice", has_text="may clear it")).to_contain_text("Download my work")
    tab.click("Pause")
    tab.click("Help")
    expect(tab.page.get_by_text("not in Safari")).to_be_visible()
    expect(tab.page.get_by_text("without a network")).to_be_hidden()  # no service worker may run in this test
    tab.click("Close")
    tab.click("Start", tab.tool("Fine-tune a classifier"))
    expect(tab.page.get_by_text("A reload stops it")).to_be_visible()
    forgive(tab, "ERR_FAILED")
