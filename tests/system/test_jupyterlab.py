"""A learner's first minutes in JupyterLab, in a real browser."""

import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

import pytest
from coursework import ROOT, command
from jaxcourse import course
from jaxcourse.content import registry
from jaxcourse.files import write_whole
from jaxcourse.messages import LANGUAGES, text
from playwright.sync_api import expect

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("jupyterlab")]
PATIENCE_MS = 120_000
both_languages = pytest.mark.parametrize("lang", LANGUAGES)


def wait_until_listening(root):
    """The server prints its address a moment before it listens."""
    for _ in range(300):
        with suppress(URLError), urlopen(f"{root}/api"):
            return
        time.sleep(0.1)


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    """The address that `jaxcourse start` prints, as the server's root and its token."""
    home = tmp_path_factory.mktemp("home")
    (home / "jupyter_server_config.py").write_text(
        "c.LabApp.expose_app_in_browser = True\nc.LabApp.open_browser = False\n"
        "c.LabApp.news_url = None\nc.LabApp.extension_manager = 'readonly'\n"
        "c.LabApp.check_for_updates_class = 'jupyterlab.NeverCheckForUpdate'\n"
    )
    command("start", home / "course", "--lang", "ko", check=True)
    # As the first release left a folder: its names, and no ids for sections.
    for folder in ("chapters", "exercises"):
        old = (ROOT / folder / "ko/08_loops.ipynb").read_text("utf-8")
        write_whole(home / f"course/old/{folder}/ko/08_loops.ipynb", old.replace("ch08-", "old-"))
    line = [sys.executable, "-m", "jaxcourse", "start", home / "course", "--lang", "en", "--lab"]
    environment = os.environ | {"HOME": str(home), "JUPYTER_CONFIG_DIR": str(home)}
    with subprocess.Popen(line, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            printed = (
                re.search(r"(http://localhost:\d+)/\S*token=(\w+)", s) for s in server.stderr
            )
            address = next(filter(None, printed))
            threading.Thread(target=server.stderr.read, daemon=True).start()
            wait_until_listening(address[1])
            yield address[1], address[2]
        finally:
            server.terminate()
            server.wait()


def wait_until_idle(page):
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )


@pytest.fixture
def open_notebook(browser, lab):
    with browser.new_context(viewport={"width": 1200, "height": 900}) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)

        def opened(name):
            page.goto(f"{lab[0]}/lab/tree/{name}?token={lab[1]}&reset")
            wait_until_idle(page)
            return page

        yield opened
        page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


def scroll_to(page, part, kind="code"):
    """Brings the first cell with that text into view, and selects it."""
    page.evaluate(
        """async ([part, kind]) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const has = ({ model }) => model.type == kind && model.toJSON().source.includes(part);
            notebook.activeCellIndex = notebook.widgets.findIndex(has);
            await notebook.scrollToItem(notebook.activeCellIndex, "center");
        }""",
        [part, kind],
    )
    return page.locator(".jp-Cell.jp-mod-active:visible")


def run_command(page, name):
    page.evaluate("(name) => jupyterapp.commands.execute(name).then(() => null)", name)


def run_up_to(page, part):
    scroll_to(page, part)
    run_command(page, "notebook:run-all-above")


def answer(page, starter, code):
    """Types over the cell that has `starter`, then runs it and the check below."""
    scroll_to(page, starter).locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-Cell.jp-mod-active:visible")).to_contain_text("jaxcourse.check")
    page.keyboard.press("Shift+Enter")


def output_of_check(page, name):
    return scroll_to(page, f'jaxcourse.check("{name}"').locator(".jp-OutputArea")


def test_the_server_wants_its_token(lab):
    with pytest.raises(HTTPError, match="403"):
        urlopen(f"{lab[0]}/api/contents")


@both_languages
def test_wrong_right_renamed_endless_and_interrupted(open_notebook, lang, tmp_path):
    page = open_notebook(f"exercises/{lang}/02_at.ipynb")
    run_up_to(page, "def unit_vector")

    def expect_report(code, said):
        answer(page, "(x, i, j):", code)
        report = output_of_check(page, "swap")
        expect(report).to_contain_text(said, timeout=PATIENCE_MS)
        expect(report).to_be_in_viewport()
        return report

    discarded = text("check.faults.discarded-update.title", lang)
    report = expect_report("def swap(x, i, j): x.at[i].set(x[j]); return x", discarded)
    expect(report.locator("mark")).to_have_count(4)
    right = "def swap(x, i, j): return x.at[i].set(x[j]).at[j].set(x[i])"
    expect_report(right, text("check.headline.passed", lang))
    renamed = text("check.faults.renamed.title", lang, subject="trade").replace("`", "")
    expect_report(right.replace("swap", "trade"), renamed)
    page.screenshot(path=tmp_path / "renamed.png")
    endless = "def swap(x, i, j):\n    k = 3\n    while k > 0:\n        x = x + 1"
    expect_report(endless, "while k > 0:")
    page.screenshot(path=tmp_path / "endless.png")
    slow = "def swap(x, i, j):\n    print('begun', flush=True)\n    __import__('time').sleep(50)"
    report = expect_report(slow, "begun")
    page.locator("[data-command='notebook:interrupt-kernel']").click()
    expect(report).to_contain_text(text("check.interrupted.title", lang))
    assert len(report.inner_text().removeprefix("begun").strip().splitlines()) == 2


@pytest.mark.parametrize("path", ["exercises/en", "exercises/ko", "old/exercises/ko"])
def test_a_failed_check_leads_to_its_section(open_notebook, path, tmp_path):
    page, exercise = (
        open_notebook(f"{path}/08_loops.ipynb"),
        registry.chapter("08_loops").exercises[3],
    )
    run_up_to(page, f"def {registry.chapter('08_loops').exercises[0].name}")
    answer(page, f"def {exercise.name}", f"def {exercise.signature}: return 'no'")
    output_of_check(page, exercise.name).get_by_role("link").click()
    title = course.section(exercise.lesson, path[-2:]).title.replace("`", "")
    expect(page.get_by_role("heading", name=title)).to_be_in_viewport()
    tabs = page.locator("#jp-main-dock-panel .lm-TabBar-tabLabel").all_inner_texts()
    assert path.startswith("old") or len(set(tabs)) == len(tabs) > 1
    page.screenshot(path=tmp_path / "section.png")


@both_languages
def test_after_the_hints_comes_the_solution(open_notebook, lang, tmp_path):
    page = open_notebook(f"exercises/{lang}/02_at.ipynb")
    cell = scroll_to(page, "jc-solution", "markdown")
    expect(
        page.locator("summary", has_text=text("pages.hint", lang, number=3)).first
    ).to_be_in_viewport()
    expect(cell.locator("details pre")).to_be_hidden()
    cell.locator("summary").click()
    expect(cell.locator("details pre")).to_be_in_viewport()
    expect(cell.locator("details")).to_contain_text(text("pages.why", lang))
    page.screenshot(path=tmp_path / "solution.png")


@both_languages
def test_a_drill_is_drawn_failed_and_hinted(open_notebook, lang, tmp_path):
    page = open_notebook(f"exercises/{lang}/08_loops.ipynb")
    run_up_to(page, f"def {registry.chapter('08_loops').exercises[0].name}")

    def run_in_place_of(part, code):
        scroll_to(page, part).locator(".cm-content").click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(code)
        page.keyboard.press("Control+Enter")
        return page.locator(".jp-Cell.jp-mod-active:visible .jp-OutputArea")

    task = run_in_place_of("jaxcourse.drill(", 'drill = jaxcourse.drill("08_loops", 7, 2)\ndrill')
    expect(task.get_by_role("heading")).to_be_in_viewport(timeout=PATIENCE_MS)
    expect(task.locator("pre")).to_have_count(3)
    page.screenshot(path=tmp_path / "task.png")
    report = run_in_place_of("drill.check(", "drill.check(lambda x, *more, **static: 0 * x)")
    expect(report.locator(".jc-report")).to_be_in_viewport(timeout=PATIENCE_MS)
    page.screenshot(path=tmp_path / "report.png")
    hint = run_in_place_of("drill.check(", "drill.hint()")
    expect(hint.get_by_role("link").first).to_be_in_viewport()
    page.screenshot(path=tmp_path / "hint.png")


@both_languages
def test_a_link_in_the_text_leads_to_its_section(open_notebook, lang):
    page = open_notebook(f"chapters/{lang}/08_loops-chapter.ipynb")
    link = scroll_to(page, "#cell-id=", "markdown").locator("a[href*='cell-id']").first
    chapter, label = re.search(r"(\w+)-chapter.*=ch..-(.+)", link.get_attribute("href")).groups()
    link.click()
    title = course.section(f"{chapter}#{label}", lang).title.replace("`", "")
    expect(page.get_by_role("heading", name=title)).to_be_in_viewport()


@both_languages
def test_shift_enter_meets_the_choices_before_the_answer(open_notebook, lang, tmp_path):
    page = open_notebook(f"chapters/{lang}/07_cond-chapter.ipynb")
    run_up_to(page, "def correction")
    asked = scroll_to(page, "def correction")
    asked.locator(".jp-InputPrompt").click()
    page.keyboard.press("ArrowUp")
    expect(page.locator(".jp-mod-active .jc-choice").first).to_be_in_viewport()
    expect(page.locator(".jp-Cell", has_text="def correction")).not_to_contain_text("Error")
    page.keyboard.press("Shift+Enter")
    expect(asked).to_contain_text("def correction")
    page.keyboard.press("Shift+Enter")
    expect(scroll_to(page, "def correction").locator(".jc-explained")).to_be_in_viewport()
    page.screenshot(path=tmp_path / "prediction.png")


@both_languages
def test_the_picture_moves_and_comes_back_as_a_still(open_notebook, lang, tmp_path):
    name = f"chapters/{lang}/02_at-chapter.ipynb"
    page = open_notebook(name)
    run_up_to(page, "jaxcourse.picture")
    run_command(page, "notebook:run-cell")
    cell = scroll_to(page, "jaxcourse.picture")
    cell.get_by_role("button", name="add(10)").click()
    expect(cell.locator(".jc-cell.jc-changed:visible")).to_have_text(["11", "14", "11"])
    expect(cell.locator(".jc-picture:visible")).to_have_count(1)
    page.screenshot(path=tmp_path / "live.png")
    run_command(page, "docmanager:save")
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    cell = scroll_to(open_notebook(name), "jaxcourse.picture")
    expect(cell.get_by_text("model not found")).to_be_attached()
    expect(cell.get_by_text("model not found")).to_be_hidden()
    expect(cell.get_by_text(text("notebook.still", lang))).to_be_in_viewport()
    page.screenshot(path=tmp_path / "still.png")
