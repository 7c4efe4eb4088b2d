import pytest

from milligan_server.app.admin import backups
from milligan_server.app.settings import StoreSettings
from tests.app.released import BACKUP


@pytest.fixture(autouse=True)
def _no_real_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))


@pytest.fixture
def settings(redis_url):
    return StoreSettings(redis=redis_url)


@pytest.fixture
async def filled(settings, capsys):
    """The settings of a store that holds the two days of `history`."""
    await backups.load(settings, BACKUP, replace=False)
    capsys.readouterr()
    return settings
