import re
from dataclasses import MISSING
from pathlib import Path

import pytest

from milligan_server.app.environment import read
from milligan_server.app.errors import OperatorError
from milligan_server.app.settings import FLAGS, Settings, StoreSettings
from tests.app.running import fails

OPTIONS = {flag.name: flag for flag in FLAGS.values()}


def test_the_table_in_the_docs_has_every_setting_with_its_default():
    page = (Path(__file__).parents[2] / "docs" / "hosting.md").read_text()
    rows = dict(re.findall(r"^\| `--([a-z-]+)` \| (.*?) \|", page, re.MULTILINE))
    assert rows.keys() == OPTIONS.keys()
    defaults = {flag: default for flag, default in rows.items() if default.endswith("`")}
    assert defaults == {
        flag: f"`{option.default}`"
        for flag, option in OPTIONS.items()
        if option.default not in (MISSING, None, "", ()) and option.kind is not bool
    }


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("host", "127.0.0.1 ::1"),
        ("port", 65536),
        ("port", -1),
        ("password", ""),
        ("password", "x" * 257),
        ("public_url", "example.org"),
        ("public_url", "ftp://example.org"),
        ("public_url", "https://"),
        ("public_url", "https://example.org:port"),
        ("public_url", "https://example.org/?room=1"),
        ("public_url", "https://:secret@example.org"),
        ("public_url", "https://example.org/two words"),
        ("allow_origin", ("example.org",)),
        ("allow_origin", ("https://*.example.org",)),
        ("metrics_from", "prometheus"),
        ("trusted_proxies", "caddy"),
        ("trusted_proxies", "10.0.0.0/33"),
        ("time_zone", "Mars/Olympus"),
        ("time_zone", "Europe"),
        ("time_zone", "../UTC"),
        ("time_zone", ""),
        ("deal_pool", -1),
        ("room_idle", 0),
        ("keep_races_days", 1),
        ("keep_races_mib", 0),
        ("forget_after_days", -1),
        ("forget_after_days", 36501),
        ("exit_when_idle", -1),
    ],
)
def test_a_wrong_setting_is_refused_by_both_of_its_names(name, value):
    flag = name.replace("_", "-")
    with pytest.raises(OperatorError, match=rf"^--{flag} \(MILLIGAN_{name.upper()}\) must "):
        Settings(**{name: value})


@pytest.mark.parametrize(
    "address",
    [
        "redis",
        "localhost:6379",
        "http://:hunter2@localhost",
        "redis://",
        "redis://localhost :6379",
        "redis://:hunter2/x@localhost",
        "redis://:hunter2#x@localhost",
        "redis://:hunter2?x@localhost",
        "redis://localhost:hunter2",
        "redis://:hunter2@localhost/first",
        "unix://relative/path",
    ],
)
def test_a_wrong_redis_address_is_refused_without_showing_its_password(address):
    with pytest.raises(OperatorError, match=r"^--redis \(MILLIGAN_REDIS\) must ") as refusal:
        StoreSettings(redis=address)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "address",
    [
        "redis://localhost",
        "redis://user:a%2Fb@[::1]:6380/2",
        "rediss://localhost/?ssl_ca_certs=/etc/ca.pem",
        "redis+cluster://localhost:7000",
        "unix://:secret@/run/redis.sock?db=1",
    ],
)
def test_a_right_redis_address_is_taken_and_never_printed(address):
    settings = Settings(store=StoreSettings(redis=address), password="hunter2")
    assert address not in repr(settings)
    assert "hunter2" not in repr(settings)


@pytest.mark.parametrize(
    ("given", "base"),
    [
        (" https://example.org/ ", "https://example.org"),
        ("wss://example.org/solitaire/", "https://example.org/solitaire"),
        ("ws://[::1]:8765", "http://[::1]:8765"),
    ],
)
def test_the_public_url_becomes_a_browsers_address(given, base):
    assert Settings(public_url=given).invitation_base() == base


@pytest.mark.parametrize(
    ("variable", "value", "complaint"),
    [
        ("MILLIGAN_PORT", "tcp://10.0.0.1:8765", "MILLIGAN_PORT"),
        ("MILLIGAN_NO_RATE_LIMIT", "maybe", "MILLIGAN_NO_RATE_LIMIT"),
        ("MILLIGAN_ROOM_IDLE", "1", "(MILLIGAN_ROOM_IDLE) must be from 5 to"),
        ("MILLIGAN_PASWORD", "hunter2", "did you mean MILLIGAN_PASSWORD?"),
        ("\ufeffMILLIGAN_PASSWORD", "hunter2", r"'\ufeffMILLIGAN_PASSWORD' is not a setting"),
    ],
)
async def test_a_wrong_variable_stops_the_command_by_name(variable, value, complaint):
    assert complaint in await fails("--exit-when-idle", 1, env={variable: value})


def test_a_variable_that_is_only_like_a_setting_gets_a_warning(monkeypatch, caplog):
    for name in ("REDIS_URL", "HOME", "SERVER", "PROFILE", "NAME", "SERVICE_HOST"):
        monkeypatch.setenv(f"MILLIGAN_{name}", "x")
    monkeypatch.delenv("MILLIGAN_REDIS", raising=False)
    read(dict.fromkeys(FLAGS))
    assert caplog.messages == ["MILLIGAN_REDIS_URL is not a setting; did you mean MILLIGAN_REDIS?"]
