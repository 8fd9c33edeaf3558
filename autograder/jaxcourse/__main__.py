import os
import sys

# `python -m` looks in the current folder first, where a student's `code.py` may lie.
if not sys.flags.safe_path and sys.path[0] == os.getcwd():
    del sys.path[0]

from jaxcourse.cli import main

main()
