"""Stages each language's pages, and runs Jupyter Book on them with warnings as errors."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import yaml

from jaxcourse.authoring.site.pages import Pages
from jaxcourse.authoring.sources import Checkout
from jaxcourse.display import links
from jaxcourse.errors import UsageError
from jaxcourse.files import write_whole
from jaxcourse.messages import LANGUAGES, text
from jaxcourse.shipping import wheel
from jaxcourse.shipping.downloads import standalone_notebooks
from jaxcourse.shipping.folds import publishes_solutions

_HERE = Path(__file__).parent


def _read(checkout: Checkout, name: str) -> dict[str, Any]:
    return yaml.safe_load((checkout.root / name).read_text("utf-8"))


def _settings(checkout: Checkout, lang: str, build_folder: Path) -> dict[str, str]:
    config, toc = _read(checkout, "_config.yml"), _read(checkout, "_toc.yml")
    del config["jaxcourse"]
    # One cache for both languages: their code is the same, so it runs once.
    config["execute"]["cache"] = str(build_folder / "cache")
    parts = {text(f"site.parts.{name}", lang): pages for name, pages in checkout.parts().items()}
    config["sphinx"]["config"] |= {"language": lang, "jaxcourse_parts": parts}
    return {"_config.yml": yaml.safe_dump(config, sort_keys=False), "_toc.yml": yaml.safe_dump(toc)}


def _build_language(files: dict[str, str], stage: Path, target: Path) -> None:
    shutil.rmtree(stage, ignore_errors=True)
    stage.mkdir(parents=True)
    for name, content in files.items():
        (stage / name).write_text(content, "utf-8")
    launch = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", launch, "build", str(stage), "-W", "--keep-going", "-q"]
    environment = os.environ | {"JAXCOURSE_BUILDING_SITE": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise UsageError(f"Jupyter Book failed on {stage}:\n{done.stdout}{done.stderr}")
    shutil.move(stage / "_build/html", target)


def _add_notebooks(site: Path, with_solutions: bool) -> None:
    folders = ["chapters", "exercises", *(["solutions"] if with_solutions else [])]
    address = links.site()
    if address:
        write_whole(site / wheel.name(), wheel.build())
    for route in ("downloads", "colab") if address else ("downloads",):
        notebooks = standalone_notebooks(folders, LANGUAGES, address, from_site=route == "colab")
        # Under the repository's name too, which links from outside may use.
        for *names, content in notebooks:
            for name in set(names):
                write_whole(site / route / name, content)


def build(checkout: Checkout) -> Path:
    build_folder = checkout.root / "_build"
    site = build_folder / "html"
    with_solutions = publishes_solutions(checkout.root)
    shutil.rmtree(site, ignore_errors=True)
    site.mkdir(parents=True)
    for lang in LANGUAGES:
        print(f"Building the book: {lang}", flush=True)
        files = Pages(checkout, lang, with_solutions).files()
        files |= _settings(checkout, lang, build_folder)
        _build_language(files, build_folder / "source" / lang, site / lang)
    _add_notebooks(site, with_solutions)
    shutil.copy(_HERE / "root.html", site / "index.html")
    # GitHub Pages would otherwise leave out the folders that begin with an underscore.
    (site / ".nojekyll").touch()
    return site
