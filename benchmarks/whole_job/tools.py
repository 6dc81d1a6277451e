"""The command line of each tool. A peer is installed in an environment of its own on first use."""

import subprocess
import sys
from pathlib import Path

EFFORTS = ("quick", "standard", "thorough")
PEERS = {
    "autogluon": "autogluon.tabular[lightgbm,catboost,xgboost]==1.6.3",
    "flaml": "flaml[automl]==2.8.*",
    "skore": "skore==0.28.*",
}
TOOLS = (*PEERS, *EFFORTS)


def command(tool, job, out, work):
    """A command that leaves test_predictions.csv in `out`."""
    train, test = job.folder / "train.csv", job.folder / "test.csv"
    if tool in PEERS:
        script = Path(__file__).parent / "peers" / f"with_{tool}.py"
        return [_peer_python(tool, work), script, train, test, job.target, job.task, out]
    return [
        *(sys.executable, "-m", "heldout", "run", train, "--test", test, "--target", job.target, "--task", job.task),
        *("--metric", "rmse" if job.task == "regression" else "log_loss", "--effort", tool, "--out", out),
        *("--group", "none", "--time", "none"),  # the split is random, for every tool
    ]


def _peer_python(tool, work):
    home = work / "peers" / tool
    python, installed = home / "bin" / "python", home / "installed"
    if not installed.exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", PEERS[tool]], check=True, stdout=sys.stderr)
        installed.touch()
    return python
