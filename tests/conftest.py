import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets that COVEY_DATA names."""
    folder = os.environ.get("COVEY_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("COVEY_DATA does not name the folder of public data sets")
    return Path(folder)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run a covey command in a fresh folder; give its status, output and errors."""
    from covey.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main([str(word) for word in words])
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def shops():
    """Four clear groups of generated shops."""
    from covey.jobs.table.demo import demo

    return demo()
