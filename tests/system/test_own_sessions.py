"""Code that works in the student's own session gets its marks."""

import json

import pytest
from classes import lay_out
from coursework import failures, grade

pytestmark = pytest.mark.xdist_group("own-sessions")
SWAP = "def swap(x, i, j):\n    return x.at[i].set(x[j]).at[j].set(x[i])"
PUT = "def put(x, i, v):\n    return x.at[i].set(v)\n"
BY_PUT = "def swap(x, i, j):\n    return put(put(x, i, x[j]), j, x[i])"
CHECK = 'jaxcourse.check("swap", swap)'
TIMED = "# Commented out IPython magic to ensure Python compatibility.\n# %%time\n"


def notebook(*sources):
    return json.dumps({"cells": [{"cell_type": "code", "source": each} for each in sources]})


def alone(*sources, **others):
    return {"hw.ipynb": notebook(*sources)} | {f"{name}.py": code for name, code in others.items()}


RIGHT = {
    "gpu-setting": alone("jax.config.update('jax_platform_name', 'gpu')", SWAP),
    "tpu-platforms": alone("jax.config.update('jax_platforms', 'tpu')", "ONE = jnp.ones(())", SWAP),
    "gpu-device": alone(
        "gpu = jax.devices('gpu')[0]\njax.config.update('jax_default_device', gpu)",
        "ONE = jax.device_put(1.0, gpu)",
        f"{SWAP} * ONE",
    ),
    "restart": alone(
        "import IPython, time\nIPython.Application.instance().kernel.do_shutdown(True)",
        "time.sleep(0.3)",
        SWAP,
    ),
    "restart-by-kill": alone("import os\nos.kill(os.getpid(), 9)", SWAP),
    "indented-comment": alone(f"    # TODO\n{SWAP}"),
    "one-import-missing": alone("import seaborn, math", f"{SWAP} * math.cos(0)"),
    "annotations": alone(
        "from jaxtyping import Array, Float",
        SWAP.replace("x, i, j)", "x: Float[Array, 'n'], i, j)"),
    ),
    "module": alone("from helpers import put", BY_PUT, helpers=PUT),
    "module-lacking-a-package": alone(
        "import helpers\nput = helpers.put",
        BY_PUT,
        helpers="import seaborn\nfrom more import *",
        more=PUT,
    ),
    "package": alone(
        "from lib.arrays import put", BY_PUT, **{"lib/arrays": PUT, "lib/__init__": ""}
    ),
    "answer-in-a-module": alone("from mywork import swap", mywork=SWAP),
    "written-module": alone(f"%%writefile /content/mine.py\n{PUT}", "from mine import put", BY_PUT),
    "written-answer": alone(f"%%writefile mine.py\n{SWAP}", "from mine import *"),
    "name-reused": alone(SWAP, CHECK, "swap = swap(jnp.ones(3), 0, 1)"),
    "helper-reused": alone(PUT, BY_PUT, CHECK, "def put(x): return x"),
    "mended-later": alone("def swap(x, i, j): return x", CHECK, SWAP),
    "colab-script": {"hw.py": TIMED + "".join(f"# {line}\n" for line in SWAP.splitlines())},
}
# The mark is lost, and these are the lines that the feedback must name.
WRONG = {
    "reused-unchecked": (alone(PUT, BY_PUT, "def put(x, i, v): return x"), "def put(x, i, v): ret"),
    "really-needed": (alone("import seaborn as sns", f"{SWAP} * sns.one"), "import seaborn as sns"),
    "wrong-at-both": (alone("def swap(x, i, j): return x", CHECK, "swap = 1"), "swap = 1"),
}
FLAT = {
    "author.py": SWAP,
    "copier.ipynb": notebook("from author import swap"),
    "kim_11_901_hw.ipynb": notebook("from tools import put", BY_PUT),
    "kim_11_902_tools-1.py": PUT,
    "lee_12_903_hw.ipynb": notebook("from tools import put", BY_PUT),
    "neighbour.ipynb": notebook("from module.helpers import put", BY_PUT),
}


@pytest.fixture(scope="module")
def entries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sessions")
    for name, files in (RIGHT | {name: files for name, (files, _) in WRONG.items()}).items():
        lay_out(folder / "in" / name, files)
    lay_out(folder, {f"in/{k}": v for k, v in FLAT.items()} | {"hw.toml": "[exercises]\nswap = 1"})
    grade(folder / "in", "--assignment", folder / "hw.toml", out=folder / "out")
    stored = json.loads((folder / "out/results.json").read_text("utf-8"))["submissions"]
    return {each["student"]: each for each in stored if each["counted"]}, folder / "out"


@pytest.mark.parametrize("name", RIGHT)
def test_it_gets_its_mark(entries, name):
    entry = entries[0][name]
    assert failures(entry) == {} and not entry["repeated"], entry["notes"]


@pytest.mark.parametrize("name", WRONG)
def test_a_lost_mark_names_the_line(entries, name):
    assert entries[0][name]["score"] == 0
    assert WRONG[name][1] in (entries[1] / f"feedback/{name}.html").read_text("utf-8")


def test_a_classmates_file_is_no_module_and_a_module_is_no_student(entries):
    scores = {
        student: entries[0][student]["score"] for student in ("11", "12", "copier", "neighbour")
    }
    assert scores == {"11": 1, "12": 0, "copier": 0, "neighbour": 0}
    assert len(list(entries[1].glob("feedback/*"))) == len(RIGHT) + len(WRONG) + len(FLAT) - 1
