"""The tests run against the installed package, and the programs of a debug build."""

from pathlib import Path

import pytest

import chomptb


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def directory(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables")
    chomptb.generate("10x12", path, kinds=["outcome", "grundy", "length"])
    chomptb.generate((2, 200), path)
    return path


@pytest.fixture(scope="session")
def tables(directory):
    return chomptb.Tablebase(directory)
