"""A Redis whose certificate comes from a CA made the usual way, which lacks a key usage."""

import shutil
import subprocess
import sys

import pytest

from milligan_server.app.errors import OperatorError
from tests.support.processes import RedisProcess, free_port
from tests.support.waiting import until

KEY = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
RELAXED = "&ssl_exclude_verify_flags=VERIFY_X509_STRICT"
# Older Pythons are as strict only when asked. `make test-newest` runs this on the default.
STRICT = "" if sys.version_info >= (3, 13) else "&ssl_include_verify_flags=VERIFY_X509_STRICT"

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")


def redis_behind_tls(folder, *, ca_options="", **options):
    (folder / "names").write_text("subjectAltName=IP:127.0.0.1\nauthorityKeyIdentifier=keyid\n")
    for command in (
        f"req -x509 {KEY} -subj /CN=ca -keyout ca.key -out ca.pem {ca_options}",
        f"req -x509 {KEY} -subj /CN=ca -keyout other.key -out other.pem",
        f"req {KEY} -subj /CN=redis -keyout redis.key -out redis.csr",
        "x509 -req -in redis.csr -CA ca.pem -CAkey ca.key -extfile names -out redis.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)
    redis = RedisProcess(folder / "redis", **options)
    redis.options |= {
        "port": 0,
        "tls_port": redis.port,
        "tls_cert_file": folder / "redis.pem",
        "tls_key_file": folder / "redis.key",
        "tls_ca_cert_file": folder / "ca.pem",
        "tls_auth_clients": "no",
    }
    redis.url = f"rediss://127.0.0.1:{redis.port}?ssl_ca_certs={folder}/ca.pem{STRICT}"
    return redis


@pytest.mark.parametrize("clustered", [False, True])
async def test_the_refusal_names_a_way_through_that_still_verifies(
    tmp_path, start_server, clustered
):
    cluster = {"cluster_enabled": "yes", "cluster_port": free_port(), "tls_cluster": "yes"}
    async with redis_behind_tls(tmp_path, **cluster if clustered else {}) as redis:
        url = redis.url
        if clustered:
            url = url.replace("://", "+cluster://")
            await redis.call("CONFIG", "SET", "cluster-announce-ip", "127.0.0.1")
            await redis.call("CLUSTER", "ADDSLOTSRANGE", 0, 16383)

            async def is_up():
                return "cluster_state:ok" in await redis.call("CLUSTER", "INFO")

            await until(is_up)
        with pytest.raises(OperatorError, match=rf"key usage.*3\.13.*{RELAXED[1:]}"):
            await start_server(redis=url)
        server = await start_server(redis=url + RELAXED)
        assert await server.store.health.obstacle() is None
        await server.stop()
        other_ca, other_name = (
            url.replace("ca.pem", "other.pem"),
            url.replace("127.0.0.1", "localhost"),
        )
        for wrong in [other_ca] if clustered else [other_ca, other_name]:  # A cluster goes by IP.
            with pytest.raises(OperatorError, match=r"verify failed.*ssl_ca_certs="):
                await start_server(redis=wrong + RELAXED)


async def test_a_ca_made_as_the_docs_say_passes_the_strict_checks(tmp_path, start_server):
    options = "-addext keyUsage=critical,keyCertSign"
    async with redis_behind_tls(tmp_path, ca_options=options) as redis:
        await (await start_server(redis=redis.url)).stop()
