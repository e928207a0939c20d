"""An assignment on a site: its files hold no answer, and a student gets the numbers that marking expects."""

import json
import math
import zlib

from browser import expect
from homework import ASSIGNMENT, SECRETS
from static_site import SiteServer

from lrbm.engine.jobs import complete
from lrbm.lessons.course import load_course
from lrbm.lessons.homework.assignments import own_version, with_answers
from lrbm.lessons.homework.handin import HandIn
from lrbm.lessons.homework.judging import judging
from lrbm.lessons.homework.rewording import as_worded_now


def everything_in(site):
    """All its files, and what those hold that are gzipped. The service worker lists the pieces in their order."""
    found, stream = [path.read_bytes() for path in site.rglob("*") if path.is_file()], None
    listing = (site / "service-worker.js").read_text("utf-8").splitlines()[0]
    for name in json.loads(listing.removeprefix("self.site = ").removesuffix(";"))["files"]:
        piece = (site / name).read_bytes()
        if not stream or stream.eof:
            stream = zlib.decompressobj(wbits=31) if piece.startswith(b"\x1f\x8b") else None
        found.append(stream.decompress(piece) if stream else b"")
    return b"".join(found)


def test_a_site_has_no_answers_and_its_hand_in_is_marked_with_the_lecturer_s_file(cli, new_tab, tmp_path):
    (own := tmp_path / "own").mkdir()
    text = ASSIGNMENT.replace("SECRET", "SECRET-OF-OURS").replace("7.25", "7.2513579").replace("0.0123", "0.012345987")
    for name in ("sheet.md", "later.md", "sheet.md~"):
        (own / name).write_text(text)
    (own / "course.yaml").write_text("lessons: [sheet]")
    site = tmp_path / "served" / "course" / "lab"
    assert cli("site", "--out", site, "--lessons", own)[0] == 0
    built = everything_in(site)
    assert [words for words in (b"Which is rarer?", b"A calm chain") if words not in built] == []
    secrets = "SECRET-OF-OURS", SECRETS[1], "7.2513579", "0.012345987", "It points back to the clean point"
    assert [secret for secret in secrets if secret.encode() in built] == []

    course = load_course(own)
    beta = with_answers(course.lessons["sheet"], "zoë student").steps[0].drawn["beta"]
    with SiteServer(site) as server:
        tab = new_tab(server.url, service_workers="block").open(page="learn", lesson="sheet")
        tab.page.locator(".beginning").get_by_label("Your name").fill("Zoe\u0308  Student")
        tab.click("Begin")
        expect(tab.page.locator(".opening")).to_contain_text(beta)
        tab.page.locator(".numeric input").fill(f"{8 * math.cosh(float(beta)) ** 2:.2f}".replace(".", ","))
        expect(tab.page.locator(".standing")).to_contain_text("1 of 4 answered")
        tab.click("Review and hand in")
        file = tab.download(lambda: tab.click("Download"))
        hand_in, notes = as_worded_now(HandIn.from_bytes(file.read_bytes(), "it"), course)
    step = own_version(course.lessons["sheet"], hand_in).steps[0]
    assert complete(judging(step, hand_in.record("sheet", "the-sum"))).right and notes == []
