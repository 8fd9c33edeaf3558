"""The built site, in a real browser, at phone and desktop widths."""

import gzip
import json
import re
import shutil
from contextlib import contextmanager
from html import unescape
from urllib.parse import quote, unquote, urlsplit

import pytest
from coursework import ROOT, exercise_count, run_source
from jaxcourse.authoring.site.build import build
from jaxcourse.authoring.site.pages import Pages
from jaxcourse.authoring.sources import Checkout
from jaxcourse.content import registry
from jaxcourse.diagnosis import causes
from jaxcourse.messages import LANGUAGES, catalogue
from machine import lacking
from playwright.sync_api import expect
from raising import PRELUDE

pytestmark = pytest.mark.xdist_group("browser")
every_chapter = pytest.mark.parametrize("chapter", registry.chapter_names())
AXE = ROOT / ".venv-node/node_modules/axe-core/axe.min.js"
PHONE, DESKTOP = {"width": 375, "height": 700}, {"width": 1280, "height": 900}


@pytest.fixture
def visit(browser, site_url):
    """Opens a page as a new reader, who must meet no console error and no other host."""

    @contextmanager
    def opened(path, script=None, **options):
        with browser.new_context(**{"viewport": DESKTOP} | options) as context:
            page, problems = context.new_page(), []
            page.on("console", lambda m: m.type == "error" and problems.append(m.text))
            page.on("pageerror", lambda error: problems.append(error))
            page.on("request", lambda r: r.url.startswith(site_url) or problems.append(r.url))
            page.add_init_script(script or "")
            page.goto(f"{site_url}/{path}")
            yield page
            assert problems == []

    return opened


def test_english_pages_have_no_korean_and_korean_pages_no_english_reports(site):
    for path in (site / "en").glob("*.html"):
        english = path.read_text("utf-8").replace("한국어", "")
        assert path.stem == "glossary" or not re.search("[가-힣]", english), path
        korean = (site / "ko" / path.name).read_text("utf-8")
        assert not re.search(r'class="jc-report[^>]*lang="en"|>(Next|Previous|Contents)<', korean)


def test_no_link_is_broken_and_no_page_is_heavy(site):
    pages = {path: path.read_text("utf-8") for path in site.rglob("*.html")}
    for path, content in pages.items():
        for link in re.findall(r'<\w[^<>]* (?:href|src)="([^"]*)"', content):
            address = urlsplit(unescape(link))
            if not address.scheme:
                target = (path.parent / (unquote(address.path) or path.name)).resolve()
                assert target.is_file(), (path, link)
                assert not address.fragment or f'id="{address.fragment}"' in pages[target], link
        loaded = re.findall(r'"(_static/[^"]+|_images/[^"]+)"', content)
        files = {path, *(path.parent / name for name in loaded)}
        assert sum(len(gzip.compress(file.read_bytes())) for file in files) < 500_000
        assert "colab.research.google.com/github" not in content, "the site has no address"


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_page_scrolls_sideways_on_a_phone(site, site_url, visit, lang):
    with visit("index.html", viewport=PHONE) as page:
        for path in sorted((site / lang).glob("*.html")):
            page.goto(f"{site_url}/{lang}/{path.name}")
            page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= 375, path.name


@pytest.mark.parametrize(
    ("lang", "viewport", "scheme"), [("en", DESKTOP, "light"), ("ko", PHONE, "dark")]
)
@pytest.mark.parametrize(
    "name",
    ["../index", "index", "00_start", "06_where_select", "02_at-exercises", "errors", "search"],
)
def test_axe_finds_nothing_serious(visit, name, lang, viewport, scheme):
    if not AXE.exists():
        lacking("run `npm install --prefix .venv-node axe-core`")
    with visit(f"{lang}/{name}.html?q=vmap", viewport=viewport, color_scheme=scheme) as page:
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        page.evaluate(AXE.read_text("utf-8"))
        found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    serious = [v for v in found if v["impact"] in ("serious", "critical")]
    assert [
        (v["id"], v["nodes"][0]["html"], v["nodes"][0]["failureSummary"]) for v in serious
    ] == []


@every_chapter
def test_the_picture_moves_by_keyboard_and_by_touch(visit, chapter):
    with visit(f"ko/{chapter}.html", viewport=PHONE, has_touch=True) as page:
        frame = page.locator("[data-frame]:visible")
        controls = page.locator(".jc-picture :is(input[type=range], input:checked)")
        expect(controls.first).to_be_visible()
        for control in controls.element_handles():
            before = frame.get_attribute("data-frame")
            at_the_end = control.input_value() == control.get_attribute("max")
            control.press("ArrowLeft" if at_the_end else "ArrowRight")
            expect(frame).not_to_have_attribute("data-frame", before)
        before = frame.get_attribute("data-frame")
        target = page.locator(".jc-picture input:not(:checked)").first
        is_slider = target.get_attribute("type") == "range"
        x = target.bounding_box()["width"] - 3 if is_slider and target.input_value() == "0" else 3
        target.tap(position={"x": x, "y": 10})
        expect(frame).not_to_have_attribute("data-frame", before)
        page.evaluate("document.querySelectorAll('[data-frame]').forEach(f => f.hidden = false)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_prediction_answers_and_hints_and_solutions_wait(visit):
    with visit("en/02_at.html") as page:
        reason = page.get_by_text("That array was computed")
        expect(reason).to_be_hidden()
        guesses = page.locator(".tag_hide-output .cell_input")
        expect(guesses.first).to_be_visible()
        expect(guesses.filter(has_text="fails")).to_have_count(0)
        page.locator(".jc-choice-wrong summary").first.click()
        expect(reason).to_be_visible()
        page.click("[rel=next]")
        expect(page.locator(".jc-hint")).to_have_count(3 * exercise_count("02_at"))
        expect(page.locator(".jc-hint[open]")).to_have_count(0)
        expect(page.get_by_text("Why it works")).to_have_count(0)
        with page.expect_download() as download:
            page.get_by_text("Download the notebook").click()
        assert "lzma.decompress" in download.value.path().read_text("utf-8")
        page.get_by_text("Show the solutions").click()
        expect(page.get_by_text("Why it works")).to_have_count(exercise_count("02_at"))


def test_a_site_for_a_class_has_no_solutions():
    files = Pages(Checkout(ROOT), "en", with_solutions=False).files()
    assert not [name for name, page in files.items() if "-solutions" in name + page]


def test_a_published_site_has_colab_buttons(monkeypatch):
    monkeypatch.setenv("JAXCOURSE_SITE_URL", "https://someone.github.io/course")
    page = Pages(Checkout(ROOT), "ko", with_solutions=True).files()["02_at-exercises.md"]
    assert "someone/course/blob/gh-pages/colab/exercises/ko/02_at.ipynb" in page


def test_progress_is_kept_across_pages_and_languages(visit, site_url):
    with visit("en/02_at.html") as page:
        page.check(".jc-done input")
        page.evaluate("document.getElementById('ch02-chains').scrollIntoView()")
        page.wait_for_function("localStorage['jaxcourse.progress'].includes('ch02-chains')")
        page.goto(f"{site_url}/ko/index.html")
        expect(page.locator(".jc-tick:visible")).to_have_count(1)
        page.click(".jc-resume a")
        expect(page).to_have_url(f"{site_url}/ko/02_at.html#ch02-chains")
        expect(page.locator(".jc-done input")).to_be_checked()
        page.click(".jc-language")
        expect(page).to_have_url(re.compile("/en/02_at.html"))


def test_progress_that_the_first_release_stored_is_read(visit):
    last = {"chapter": "02_at", "exercises": True, "section": "ex-swap"}
    saved = json.dumps({"format": 1, "done": ["00_start", "01_immutability"], "last": last})
    with visit("en/index.html", f"localStorage['jaxcourse.progress'] ??= {saved!r}") as page:
        expect(page.locator(".jc-tick:visible")).to_have_count(2)
        page.click(".jc-resume a")
        expect(page.get_by_role("heading", name="Swap two entries")).to_be_in_viewport()


def test_the_site_works_with_storage_off(visit):
    off = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('off') }})"
    with visit("en/02_at.html", off) as page:
        expect(page.locator("[aria-current]")).to_be_visible()
        expect(page.locator(".jc-done")).to_be_hidden()


def results(page, site_url, lang, query):
    page.goto(f"{site_url}/{lang}/search.html?q={quote(query)}")
    return page.eval_on_selector_all(".jc-results a", "all => all.map(a => a.getAttribute('href'))")


def test_search_in_korean(visit, site_url):
    with visit("ko/search.html") as page:
        assert results(page, site_url, "ko", "배열을") == results(page, site_url, "ko", "배열")
        assert results(page, site_url, "ko", "vmap을") == results(page, site_url, "ko", "vmap")
        assert "05_vmap_grad.html#ch05-vmap" in results(page, site_url, "ko", "vmap을")
        assert results(page, site_url, "ko", "컴파")
        assert results(page, site_url, "ko", "<img/onerror=zzz>") == []
        expect(page.locator("main img")).to_have_count(0)


def test_a_pasted_error_finds_its_entry(visit, site_url):
    with visit("ko/search.html") as page:
        for cause in causes.RAISED:
            with pytest.raises(Exception) as caught:
                run_source(catalogue("en", "causes")[cause]["example"], run_source(PRELUDE, {}))
            for message in (f"{caught.type.__name__}: {caught.value}", str(caught.value)):
                assert results(page, site_url, "ko", message)[0] == f"errors.html#{cause}"


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_error_index_has_an_anchor_for_every_cause(site, lang):
    page = (site / lang / "errors.html").read_text("utf-8")
    assert [cause for cause in causes.RAISED | causes.SILENT if f'id="{cause}"' not in page] == []
    assert page.count("jc-report jc-explained") == len(causes.RAISED)


def test_an_edit_to_prose_executes_no_cell(site, tmp_path):
    for name in ("book", "solutions", "_build/cache"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("_config.yml", "_toc.yml"):
        shutil.copy(ROOT / name, tmp_path)
    page = tmp_path / "book/en/07_cond.md"
    page.write_text(page.read_text("utf-8").replace("A vibration sensor", "A gauge"), "utf-8")
    rebuilt = build(Checkout(tmp_path))
    # This chapter prints timings, which no second run would repeat.
    before = (site / "en/07_cond.html").read_text("utf-8").replace("A vibration sensor", "A gauge")
    assert (rebuilt / "en/07_cond.html").read_text("utf-8") == before
