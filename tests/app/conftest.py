import pytest

from milligan_server.app.admin import backups
from milligan_server.app.settings import StoreSettings
from tests.app.released import BACKUP
from tests.app.stores import records_in, save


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


@pytest.fixture
async def sample_lines(redis_url, tmp_path_factory, capsys):
    """`BACKUP` in this release's format. `test_released` checks that it says the same."""
    spare, path = StoreSettings(redis=f"{redis_url}?db=2"), tmp_path_factory.mktemp("sample") / "b"
    await backups.load(spare, BACKUP, replace=True)
    await save(spare, path)
    capsys.readouterr()
    return records_in(path)
