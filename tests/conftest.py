import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from helpers import Folder


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Folder(tmp_path)
