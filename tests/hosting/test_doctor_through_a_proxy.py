import pytest

from tests.app.running import doctor_finds
from tests.hosting.proxies import Caddy, Nginx
from tests.support.processes import free_port

pytestmark = pytest.mark.slow


@pytest.fixture
def doctor(redis_url):
    async def run(proxy, *, url=None, trusting=True):
        flags = ["--redis", redis_url, "--public-url", url or proxy.url]
        env = {"SSL_CERT_FILE": str(proxy.ca_file)} if trusting else {}
        return await doctor_finds(*flags, env=env)

    return run


@pytest.mark.parametrize("kind", [Caddy, Nginx])
async def test_the_shipped_set_up_is_well_until_something_breaks(
    kind, start_server, doctor, tmp_path
):
    proxy = kind(tmp_path, [port := free_port()], subpath="/games")
    server = await start_server(
        port=port, public_url=proxy.url, allow_origin=("https://a.example",)
    )
    async with proxy:
        assert await doctor(proxy) == []
        assert "not trusted" in (await doctor(proxy, trusting=False))[0]
        assert "pass this path on" in (await doctor(proxy, url=f"{proxy.url}-old"))[0]
        await server.stop()
        assert "502; start the server" in (await doctor(proxy))[0]


class CarelessNginx(Nginx):
    def _write_config(self):
        path = super()._write_config()
        text = path.read_text().replace("proxy_set_header Upgrade", "#")
        # With no sign that it is a proxy, its requests are this machine's own.
        text = text.replace("proxy_set_header X-Forwarded-", "#")
        path.write_text(text.replace("/metrics$", "/nothing$"))
        return path


async def test_a_proxy_that_drops_upgrades_and_shows_metrics(server, doctor, tmp_path):
    async with CarelessNginx(tmp_path, [server.port]) as proxy:
        websocket, metrics = await doctor(proxy)
    assert "pass the Upgrade" in websocket
    assert "refuse that path" in metrics
