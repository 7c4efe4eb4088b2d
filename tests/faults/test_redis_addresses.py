"""Redis behind a password or TLS, alone or as a cluster, and addresses that are wrong."""

import shutil
import subprocess

import pytest

from tests.faults.cluster import Cluster
from tests.faults.racers import racing
from tests.support.processes import RedisProcess, ServerProcess, free_port

pytestmark = pytest.mark.slow

PASSWORD = "sw0rd/f@sh"
QUOTED = "sw0rd%2Ff%40sh"


@pytest.fixture
def certificate(tmp_path):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl to make a certificate")
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
        "-subj /CN=redis -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    return tmp_path / "cert.pem"


@pytest.fixture
def guarded(certificate):
    """Makes a Redis that speaks only TLS and wants a password."""

    def make(directory, **options):
        redis = RedisProcess(directory, requirepass=PASSWORD, masterauth=PASSWORD, **options)
        redis.options |= {
            "port": 0,
            "tls_port": redis.port,
            "tls_cert_file": certificate,
            "tls_key_file": certificate.with_name("key.pem"),
            "tls_ca_cert_file": certificate,
            "tls_auth_clients": "no",
            "tls_cluster": "yes",
            "tls_replication": "yes",
        }
        redis.url = f"rediss://:{QUOTED}@127.0.0.1:{redis.port}?ssl_ca_certs={certificate}"
        return redis

    return make


@pytest.fixture
def complaint(keep):
    """What a server says as it refuses to start: one line, with no part of the password."""

    async def of(url):
        server = ServerProcess("--redis", url)
        with pytest.raises(AssertionError, match="exited with 1"):
            await keep(server)
        assert len(server.output.splitlines()) == 1, server.output
        assert "sw0rd" not in server.output
        return server.output

    return of


async def test_a_race_outlives_a_restart_of_a_redis_behind_tls_and_a_password(
    keep, guarded, fleet, racers, tmp_path
):
    redis = await keep(guarded(tmp_path / "redis"))
    servers, front = await fleet(redis.url, 2)
    async with racing(await racers(front, 4), champion=True):
        await redis.kill()
        await redis.start()
    assert not any("sw0rd" in server.output for server in servers)


async def test_a_cluster_can_be_behind_tls_and_a_password(keep, guarded, fleet, racers, tmp_path):
    cluster = await keep(Cluster(tmp_path, make_node=guarded))
    servers, front = await fleet(cluster.url, 2)
    async with racing(await racers(front, 4), champion=True):
        await servers[0].kill()
    assert not any("sw0rd" in server.output for server in servers)


async def test_a_user_needs_only_our_keys_and_channels(redis, fleet, racers):
    rules = ("on", f">{PASSWORD}", "~milligan:*", "&milligan:*", "+@all", "-@dangerous", "+info")
    await redis.call("ACL", "SETUSER", "milligan", *rules)
    _, front = await fleet(f"redis://milligan:{QUOTED}@127.0.0.1:{redis.port}/3", 2)
    async with racing(await racers(front, 2), champion=True):
        pass
    denied = {entry[entry.index("object") + 1] for entry in await redis.call("ACL", "LOG")}
    assert denied == {"config|get"}


async def test_a_wrong_password_or_certificate_is_named(keep, guarded, complaint, tmp_path):
    redis = await keep(guarded(tmp_path / "redis"))
    assert "password" in await complaint(redis.url.replace(QUOTED, "sw0rd"))
    assert "password" in await complaint(redis.url.replace(f":{QUOTED}@", ""))
    assert "certificate" in await complaint(redis.url.partition("?")[0])
    assert "Cannot use Redis" in await complaint(redis.url + ".missing")
    assert "Cannot use Redis" in await complaint(f"redis://:{QUOTED}@127.0.0.1:{redis.port}")


async def test_a_cluster_and_a_single_redis_are_not_mistaken_for_each_other(
    keep, redis, complaint, tmp_path
):
    node = RedisProcess(tmp_path / "node", cluster_enabled="yes", cluster_port=free_port())
    assert "redis+cluster://" in await complaint((await keep(node)).url)
    assert "not enabled" in await complaint(redis.url.replace("://", "+cluster://"))


@pytest.mark.parametrize("scheme", ["redis", "redis+cluster"])
async def test_a_mistyped_address_is_refused_without_showing_its_password(redis, complaint, scheme):
    place = f"127.0.0.1:{redis.port}"
    for sign in "/?#":
        assert "%-encoded" in await complaint(f"{scheme}://:sw0rd{sign}fish@{place}")
    assert "colour" in await complaint(f"{scheme}://:sw0rd@{place}?colour=red")
    assert "Cannot use Redis" in await complaint(f"{scheme}://:sw0rd@127.0.0.1:{free_port()}")
