"""Settings as editors, secret files and pastes leave them, and settings that a command ignores."""

import os

import pytest
from typer.testing import CliRunner

from milligan_server.app import serve
from milligan_server.app.cli import main as cli
from milligan_server.app.errors import OperatorError
from milligan_server.app.flags import variable_for
from tests.app.running import clean_environment, fails, succeeds
from tests.app.test_settings import OPTIONS
from tests.support.processes import ServerProcess

SWITCHES = {flag for flag, option in OPTIONS.items() if option.kind is bool}
EXAMPLES = {flag: str(option.default) for flag, option in OPTIONS.items()} | {
    "redis": "redis://localhost/1",
    "data-dir": "/nowhere/my data",
    "password": "open sesame",
    "public-url": "https://example.org/solitaire",
    "allow-origin": "https://a.example, https://b.example",
    "trusted-proxies": "10.0.0.0/8, ::1",
    "announce": "json://127.0.0.1/chat",
    "contact": "the club secretary",
    **dict.fromkeys(SWITCHES, "true"),
    "replicas": "1",
    "keep-races-days": "90",
    "metrics-from": "10.0.0.0/8",
    "backup-dir": "/nowhere/my backups",
    "time-zone": "Europe/Lisbon",
}


@pytest.fixture
def settings_from(monkeypatch):
    """What the server and its log would be started with."""
    started = []
    monkeypatch.setattr(serve, "serve", started.append)
    monkeypatch.setattr(cli, "configure_logging", lambda *how: started.append(how))
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)

    def read(*arguments, **variables):
        started.clear()
        done = CliRunner().invoke(cli.app, arguments, env=variables, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        logging, settings = started
        return settings, logging

    return read


@pytest.mark.parametrize(
    "shape", ["{}\r", "{}\n", "\ufeff{}\r\n", " {}\t", "{}\xa0\u200b"], ids=ascii
)
def test_stray_white_space_changes_no_setting(settings_from, shape):
    clean = settings_from(**{variable_for(flag): text for flag, text in EXAMPLES.items()})
    assert clean[0].password == "open sesame"
    stray = {flag: shape.format(text) for flag, text in EXAMPLES.items()}
    assert settings_from(**{variable_for(flag): text for flag, text in stray.items()}) == clean
    switches = [f"--{flag}" for flag in SWITCHES]
    pairs = [(f"--{flag}", text) for flag, text in stray.items() if flag not in SWITCHES]
    assert settings_from(*switches, *map("=".join, pairs)) == clean
    assert settings_from(*switches, *(word for pair in pairs for word in pair)) == clean


def test_a_blank_variable_is_an_unset_one(settings_from):
    blank = {variable_for(flag): "\r" for flag in OPTIONS if flag != "password"}
    assert settings_from(**blank) == settings_from()


def test_a_blank_password_or_flag_is_refused(settings_from):
    with pytest.raises(OperatorError, match=r"\(MILLIGAN_PASSWORD\) must not be blank"):
        settings_from(MILLIGAN_PASSWORD="\n")
    with pytest.raises(OperatorError, match=r"^--host .* must not be blank"):
        settings_from("--host", "\r")
    with pytest.raises(OperatorError, match=r"^--password .* must be 1 to"):
        settings_from("--password", "")


@pytest.mark.parametrize("flag", sorted(OPTIONS.keys() - {"trusted-proxies", "metrics-from"}))
def test_a_second_line_is_refused_and_not_shown(settings_from, flag):
    with pytest.raises(OperatorError, match=rf"^--{flag} \(\w+\) must be one line\.$"):
        settings_from(**{variable_for(flag): f"{EXAMPLES[flag]}\r\nmore"})


def test_proxies_may_be_listed_one_to_a_line(settings_from):
    settings, _ = settings_from(MILLIGAN_TRUSTED_PROXIES="10.0.0.0/8\r\n::1\r\n")
    assert list(map(str, settings.proxy_networks())) == ["10.0.0.0/8", "::1/128"]


def test_a_data_directory_that_has_the_stray_character_in_its_name_is_kept(settings_from, tmp_path):
    (folder := tmp_path / "data\r").mkdir()
    settings, _ = settings_from(MILLIGAN_DATA_DIR=str(folder))
    assert settings.store.data_dir == folder


async def test_an_env_file_from_windows_admits_players_and_is_backed_up(tmp_path, connect):
    env = {"MILLIGAN_PASSWORD": "sesame\r", "MILLIGAN_DATA_DIR": f"{tmp_path}/data\r"}
    async with ServerProcess(env=env) as server:
        await connect(server, "Fox", password="sesame")
        await succeeds("backup", tmp_path / "backup", env=env)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["backup", "data"]


async def test_a_command_is_stopped_only_by_settings_that_it_uses(server, redis_url):
    for_all = {variable_for("log-format"), variable_for("log-level")}
    bad = dict.fromkeys({option.variable for option in OPTIONS.values()} - for_all, "tcp://a\nb")
    assert "Cannot read nothing.json" in await fails("verify", "nothing.json", env=bad)

    del bad["MILLIGAN_DATA_DIR"], bad["MILLIGAN_PASSWORD"]
    assert "MILLIGAN_REDIS" in await fails("rooms", env=bad)
    usable = bad | {"MILLIGAN_REDIS": redis_url, "MILLIGAN_PASWORD": "x"}
    await succeeds("--log-level", "error", "rooms", env=usable)
    assert "did you mean MILLIGAN_REDIS?" in await fails("rooms", env={"MILLIGAN_REDDIS": "x"})
