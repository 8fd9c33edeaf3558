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
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("browser")
PATIENCE_MS = 120_000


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
    line = [sys.executable, "-m", "jaxcourse", "start", home / "course", "--lab"]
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


def open_notebook(browser, lab, name):
    page = browser.new_page(viewport={"width": 1200, "height": 1000})
    page.set_default_timeout(PATIENCE_MS)
    page.goto(f"{lab[0]}/lab/tree/{name}?token={lab[1]}&reset")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    return page


def select_cell(page, beginning):
    page.evaluate(
        """async (beginning) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const begins = (cell) => cell.model.sharedModel.getSource().startsWith(beginning);
            notebook.activeCellIndex = notebook.widgets.findIndex(begins);
            await notebook.scrollToItem(notebook.activeCellIndex, "center");
        }""",
        beginning,
    )


def run_command(page, name):
    page.evaluate(
        "(name) => jupyterapp.commands.execute(name).then(() => null)", f"notebook:{name}"
    )


def answer(page, code):
    select_cell(page, "def swap")
    page.locator(".jp-Cell.jp-mod-active .cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.type(f"def swap(x, i, j): {code}")
    page.keyboard.press("Shift+Enter")
    select_cell(page, 'jaxcourse.check("swap"')
    run_command(page, "run-cell")


def test_the_server_wants_its_token(lab):
    with pytest.raises(HTTPError, match="403"):
        urlopen(f"{lab[0]}/api/contents")


def test_a_wrong_answer_then_a_right_one(browser, lab, tmp_path):
    page = open_notebook(browser, lab, "exercises/en/02_at.ipynb")
    select_cell(page, "def swap")
    run_command(page, "run-all-above")
    answer(page, "x.at[i].set(x[j]); return x")
    failure = page.locator(".jc-failed")
    expect(failure).to_contain_text("thrown away", timeout=PATIENCE_MS)
    expect(failure.locator("mark")).to_have_count(4)
    expect(failure.locator("a")).to_have_attribute("href", re.compile("chapters/en/02_at.ipynb"))
    page.screenshot(path=tmp_path / "wrong.png")
    answer(page, "return x.at[i].set(x[j]).at[j].set(x[i])")
    expect(page.locator(".jc-passed")).to_contain_text("swap: passed", timeout=PATIENCE_MS)


def test_the_picture_moves_with_a_kernel(browser, lab, tmp_path):
    page = open_notebook(browser, lab, "chapters/en/02_at.ipynb")
    select_cell(page, "jaxcourse.picture")
    run_command(page, "run-all-above")
    run_command(page, "run-cell")
    select_cell(page, "jaxcourse.picture")
    page.get_by_role("button", name="add(10)").click()
    page.get_by_text("y = x.at[1:4].add(10)").wait_for()
    expect(page.locator(".jc-cell.jc-changed")).to_have_text(["11", "14", "11"])
    page.screenshot(path=tmp_path / "picture.png")
