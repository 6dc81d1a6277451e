import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of outside data and reference values that lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        if os.environ.get("CI"):
            pytest.fail("../shared is missing, and its tests must not be skipped in CI")
        pytest.skip("needs the outside data in ../shared")
    return folder
