import pytest


@pytest.fixture
def in_empty_folder(tmp_path, monkeypatch):
    folder = tmp_path / "l'été 数学"
    folder.mkdir()
    monkeypatch.chdir(folder)
