"""The real command as a process."""

import os
import subprocess
import sys

COMMAND = (sys.executable, "-m", "heldout")
FAST = ("--target", "y", "--model", "linear", "--effort", "quick")


def heldout(*arguments, cwd, **environment):
    environment = {**os.environ, **environment}
    return subprocess.run([*COMMAND, *arguments], cwd=cwd, env=environment, capture_output=True, encoding="utf-8")


def snapshot(folder):
    return {each.relative_to(folder): each.read_bytes() for each in folder.rglob("*") if each.is_file()}
