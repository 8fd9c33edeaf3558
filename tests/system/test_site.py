"""The built site, in a real browser, at phone and desktop widths."""

import gzip
import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from html import unescape
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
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

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("site")]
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
        assert not re.search(rf"{ROOT}|ipykernel_|site-packages", content), path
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
        solution = page.locator(".jc-solution").first
        expect(page.get_by_text("Why it works").filter(visible=True)).to_have_count(0)
        solution.locator("summary").click()
        expect(solution.locator("pre")).to_be_in_viewport()
        with page.expect_download() as download:
            page.get_by_text("Download the notebook").click()
        assert "lzma.decompress" in download.value.path().read_text("utf-8")
        page.get_by_text("Show the solutions").click()
        expect(page.get_by_text("Why it works")).to_have_count(exercise_count("02_at"))


def test_a_site_for_a_class_has_no_solutions():
    files = Pages(Checkout(ROOT), "en", with_solutions=False).files()
    assert not [name for name, page in files.items() if re.search("-solution", name + page)]


def test_a_published_site_has_colab_buttons(monkeypatch):
    monkeypatch.setenv("JAXCOURSE_SITE_URL", "https://someone.github.io/course")
    page = Pages(Checkout(ROOT), "ko", with_solutions=True).files()["02_at-exercises.md"]
    assert "someone/course/blob/gh-pages/colab/exercises/ko/02_at.ipynb" in page


def scroll_to(page, anchor):
    """With the wheel, as a reader does."""
    page.mouse.move(page.viewport_size["width"] / 2, 400)
    page.mouse.wheel(0, page.locator(f"#{anchor}").bounding_box()["y"] - 100)
    page.wait_for_function(f"sectionInView() == '{anchor}'")


def click_in_place(page, selector):
    """Playwright's own click would first scroll to what a reader cannot see."""
    expect(page.locator(selector)).to_be_in_viewport()
    box = page.locator(selector).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def expect_at_the_top(page, anchor):
    heading = page.locator(
        f"xpath=//*[@id='{anchor}']/ancestor-or-self::section[1]/*[self::h2 or self::h3]"
    )
    expect(heading).to_be_in_viewport()
    header = page.locator("header").bounding_box()
    assert header["y"] + header["height"] <= heading.bounding_box()["y"] < 250


@pytest.mark.parametrize(
    ("lang", "other", "viewport"), [("en", "ko", DESKTOP), ("ko", "en", PHONE)]
)
@pytest.mark.parametrize(
    ("name", "anchor"),
    [
        ("08_loops", "ch08-carry"),
        ("02_at-exercises", "ex-swap"),
        ("02_at-solutions", "solution-swap"),
        ("errors", "carry-mismatch"),
        ("cheatsheet", "cheatsheet-looping"),
    ],
)
def test_the_language_switch_keeps_the_section(visit, lang, other, viewport, name, anchor):
    with visit(f"{lang}/{name}.html", viewport=viewport) as page:
        scroll_to(page, anchor)
        click_in_place(page, ".jc-language")
        page.wait_for_url(f"**/{other}/{name}.html*")
        expect_at_the_top(page, anchor)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_continue_survives_a_look_elsewhere_and_skips_what_is_finished(visit, site_url, lang):
    def read(chapter, anchor, seconds):
        page.goto(f"{site_url}/{lang}/{chapter}.html")
        page.clock.run_for(seconds * 1000)
        scroll_to(page, anchor)
        page.wait_for_timeout(600)

    def expect_to_continue_at(address):
        click_in_place(page, ".jc-home")
        page.wait_for_url("**/index.html")
        expect(page.locator(".jc-map .jc-here")).to_have_count(1)
        click_in_place(page, ".jc-resume a")
        expect(page).to_have_url(f"{site_url}/{lang}/{address}")

    with visit(f"{lang}/index.html") as page:
        page.clock.install()
        expect(page.locator("main .jc-button")).to_have_attribute(
            "href", re.compile("00_start.html")
        )
        read("02_at", "ch02-chains", 0)
        read("08_loops", "ch08-carry", 20)
        page.goto(f"{site_url}/{lang}/02_at.html")
        expect_to_continue_at("02_at.html#ch02-chains")
        expect_at_the_top(page, "ch02-chains")
        page.check(".jc-done input")
        read("02_at", "ch02-chains", 200)
        expect_to_continue_at("03_scatter_gather.html")
        read("08_loops", "ch08-carry", 200)
        expect_to_continue_at("08_loops.html#ch08-carry")
        page.goto(f"{site_url}/{lang}/02_at.html")
        page.uncheck(".jc-done input")
        page.check(".jc-done input")
        expect_to_continue_at("08_loops.html#ch08-carry")
        page.goto(f"{site_url}/{'ko' if lang == 'en' else 'en'}/index.html")
        expect(page.locator(".jc-map .jc-finished")).to_have_attribute("data-chapter", "02_at")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_front_page_shows_a_picture_a_failed_check_and_the_chapters(visit, lang):
    with visit(f"{lang}/index.html") as page:
        expect(page.locator("main .jc-button")).to_be_in_viewport()
        page.get_by_label("add(10)").check()
        expect(page.get_by_text("y = x.at[1:4].add(10)")).to_be_visible()
        expect(page.locator(".jc-map a")).to_have_count(len(registry.chapter_names()))
        page.locator(".jc-failed a").click()
        expect_at_the_top(page, "ch02-keep-the-result")


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize(("name", "level"), [("errors", "h3"), ("cheatsheet", "h2")])
def test_a_reference_page_lists_its_entries(visit, lang, name, level):
    with visit(f"{lang}/{name}.html") as page:
        links = page.locator(".jc-entries li a")
        expect(links.first).to_be_in_viewport()
        expect(links).to_have_count(page.locator(f"main {level}").count())
        anchor = links.nth(5).get_attribute("href")[1:]
        links.nth(5).click()
        expect_at_the_top(page, anchor)


def test_downloads_differ_in_name_and_keep_their_old_addresses(visit, site, site_url):
    names = set()
    with visit("index.html") as page:
        for name in ("02_at", "02_at-exercises", "02_at-solutions"):
            page.goto(f"{site_url}/en/{name}.html")
            with page.expect_download() as download:
                page.get_by_text("Download the notebook").click()
            names.add(download.value.suggested_filename)
    assert len(names) == len(list(site.glob("downloads/*/en/02_at.ipynb"))) == 3


def test_jupyter_book_at_the_root_says_what_to_run(tmp_path):
    line = [
        Path(sys.executable).with_name("jupyter-book"),
        "build",
        ROOT,
        "--path-output",
        tmp_path,
    ]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 1 and "make book" in done.stderr and "Traceback" not in done.stderr


def test_progress_that_the_first_release_stored_is_read(visit):
    last = {"chapter": "02_at", "exercises": True, "section": "ex-swap"}
    saved = json.dumps({"format": 1, "done": ["00_start", "01_immutability"], "last": last})
    with visit("en/index.html", f"localStorage['jaxcourse.progress'] ??= {saved!r}") as page:
        expect(page.locator(".jc-map .jc-tick:visible")).to_have_count(2)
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


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("트레이서처럼", "트레이서"),
        ("마스크나", "마스크"),
        ("순수함수란", "순수 함수"),
        ("그래디언트가", "기울기"),
        ("그레이디언트", "기울기"),
        ("스캔에서는", "scan"),
    ],
)
def test_a_korean_word_is_found_however_it_is_written(visit, site_url, typed, meant):
    with visit("ko/search.html") as page:
        page.get_by_role("searchbox").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator(".jc-results li", has_text=meant).first).to_be_in_viewport()
        assert results(page, site_url, "ko", typed)[0] in results(page, site_url, "ko", meant)[:3]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_error_that_the_book_prints_finds_its_page(visit, site, site_url, lang):
    with visit(f"{lang}/search.html") as page:
        for path in (site / lang).glob("[0-9]*.html"):
            soup = BeautifulSoup(path.read_text("utf-8"), "html.parser")
            for error in soup.select(".jc-failed details pre"):
                found = results(page, site_url, lang, error.get_text())
                assert any(each.startswith(path.name) for each in found), error.get_text()
        entry, *sections = results(page, site_url, lang, "FloatingPointError")
        assert entry == "errors.html#nan-detected"
        assert {section[:3] for section in sections[:2]} == {"06_", "16_"}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_search_gives_away_no_hint_and_no_answer(site, lang):
    index = (site / lang / "search-index.js").read_text("utf-8").partition("= ")[2]
    quoted = " ".join(entry["text"] for entry in json.JSONDecoder().raw_decode(index)[0])
    assert not re.search("</?(b|details|summary|code)>", quoted)
    for name in ("02_at", "02_at-exercises"):
        soup = BeautifulSoup((site / lang / f"{name}.html").read_text("utf-8"), "html.parser")
        folded = [" ".join(p.get_text().split()) for p in soup.select("details[class^=jc-] > p")]
        assert folded and not [each for each in folded if len(each) > 40 and each in quoted]


def test_a_pasted_error_finds_its_entry(visit, site_url):
    with visit("ko/search.html") as page:
        for cause in causes.RAISED:
            with pytest.raises(Exception) as caught:
                run_source(catalogue("en", "causes")[cause]["example"], run_source(PRELUDE, {}))
            named = f"{caught.type.__name__}: {caught.value}"
            innocent = "Traceback (most recent call last):\n  f(jnp.arange(3), jnp.unique(x))\n"
            for message in (named, str(caught.value), innocent + named):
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
