"""Notebooks as they reach Colab, run on a twin of its runtime that lacks the package."""

import json
import os
import re
import subprocess

import nbformat
import pytest
from coursework import ROOT, command
from jaxcourse.content import registry
from jaxcourse.display import links
from jaxcourse.shipping import wheel
from jaxcourse.shipping.downloads import standalone_notebooks
from jaxcourse.shipping.portable import portable, source
from machine import lacking, serving

TWIN = ROOT / ".venv-colab/bin"
RUN_ALL = """
import sys, nbclient, nbformat
notebook = nbformat.read(sys.stdin, 4)
nbclient.NotebookClient(notebook, timeout=300, startup_timeout=300).execute()
nbformat.write(notebook, sys.stdout)
"""
every_chapter = pytest.mark.parametrize("chapter", registry.chapter_names())


def committed(folder, lang, chapter):
    return json.loads((ROOT / folder / lang / f"{chapter}.ipynb").read_text("utf-8"))


def run_on_twin(notebook, folder):
    """What pip installs lands in `folder`, so the twin stays as it was."""
    if not TWIN.exists():
        lacking("run `make test-versions` to make the twin of Colab")
    environment = os.environ | {"PIP_TARGET": str(folder), "PYTHONPATH": str(folder)}
    environment["PATH"] = f"{TWIN}{os.pathsep}{os.environ['PATH']}"
    options = {"env": environment, "cwd": folder, "capture_output": True, "text": True}
    return subprocess.run([TWIN / "python", "-c", RUN_ALL], input=json.dumps(notebook), **options)


def outputs(done):
    assert done.returncode == 0, done.stderr[-3000:]
    return json.dumps([cell.get("outputs") for cell in json.loads(done.stdout)["cells"]])


@pytest.mark.slow
@every_chapter
def test_solution_as_a_download(chapter, tmp_path):
    notebook = portable(committed("solutions", "ko", chapter), [chapter], None)
    assert "jc-passed" in outputs(run_on_twin(notebook, tmp_path))


@pytest.mark.slow
@every_chapter
def test_solution_from_a_published_site(chapter, tmp_path_factory, tmp_path):
    site = tmp_path_factory.mktemp("site")
    (site / wheel.name()).write_bytes(wheel.build())
    with serving(site) as address:
        notebook = committed("solutions", "en", chapter)
        notebook = portable(notebook, [chapter], f"{address}/", from_site=True)
        assert "is running on" in outputs(run_on_twin(notebook, tmp_path))
    installed = {path.name.partition("-")[0] for path in tmp_path.glob("*.dist-info")}
    pinned = (ROOT / ".ci/colab-versions.txt").read_text().replace("-", "_")
    assert "jaxcourse" in installed and not [name for name in installed if f"\n{name}==" in pinned]


@pytest.mark.slow
@every_chapter
def test_chapter_with_its_widget(chapter, tmp_path):
    notebook = portable(committed("chapters", "en", chapter), [chapter], None)
    shown = outputs(run_on_twin(notebook, tmp_path))
    assert "jupyter.widget-view" in shown and "No error this time" not in shown


@pytest.mark.slow
def test_the_libraries_wait_until_the_reader_installs_them(tmp_path):
    notebook = portable(committed("chapters", "en", "15_training"), ["15_training"], None)
    first = next(n for n, cell in enumerate(notebook["cells"]) if "%%when_inst" in source(cell))
    waiting = notebook["cells"][first]
    # Without JAX, which the twin has, and which `PIP_TARGET` would install again.
    install = "%pip install --quiet --no-deps equinox jaxtyping wadler-lindig"
    notebook["cells"][first:first] = [
        waiting | {"id": "before"},
        waiting | {"id": "install", "source": install},
    ]
    shown = outputs(run_on_twin(notebook, tmp_path))
    assert shown.count("%pip install equinox") == 1
    assert int(re.findall(r"(\d+)% right", shown)[-1]) > 90


@pytest.mark.slow
def test_a_committed_notebook_says_what_to_do(tmp_path):
    done = run_on_twin(committed("exercises", "en", "02_at"), tmp_path)
    assert "jaxcourse is not installed here. On your own machine" in done.stderr


@pytest.mark.parametrize("site", [None, "https://someone.github.io/course/"])
def test_no_link_is_dead_away_from_the_repository(site):
    folders = ("chapters", "exercises", "solutions")
    for name, _, content in standalone_notebooks(folders, ["ko"], site, from_site=True):
        notebook = json.loads(content)
        assert notebook["metadata"]["accelerator"] == "GPU"
        prose = "".join(source(c) for c in notebook["cells"] if c["cell_type"] == "markdown")
        assert "](../" not in prose and "Drive" in prose, name
        assert ("jc-solution" in prose) == name.startswith("exercises")
        for onward in source(notebook["cells"][-1]).splitlines()[0 if site else 2 :]:
            assert "](https://" in onward if site else onward.endswith(".ipynb`)")
        assert bool(re.search("github/someone/course/blob/gh-pages/colab/", prose)) == bool(site)


def test_only_github_pages_has_a_colab_address():
    assert "/me/me.github.io/blob/" in links.colab("https://me.github.io/", "a.ipynb")
    assert links.colab("https://example.org/", "a.ipynb") is links.colab(None, "a.ipynb") is None


def test_an_instructor_writes_the_same_downloads(tmp_path):
    assert command("notebooks", "--out", tmp_path, "--lang", "en").returncode == 0
    for name, _, content in standalone_notebooks(["chapters", "exercises"], ["en"], None):
        assert (tmp_path / name).read_text("utf-8") == content
        assert "solution" not in json.dumps(json.loads(content)["cells"][-1])
        assert "jc-solution" not in content
    nbformat.validate(nbformat.reads(content, 4))


def test_doctor():
    done = command("doctor")
    assert done.returncode == 0 and "Self-test: passed" in done.stdout and "jaxlib" in done.stdout
