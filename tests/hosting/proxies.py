"""Real Caddy and nginx on loopback, running the shipped files with a private CA."""

import asyncio
import contextlib
import http.client
import re
import ssl

import trustme
from websockets.asyncio.client import connect

from tests.hosting.tools import DEPLOY, edited, program
from tests.support.processes import _Process, free_port
from tests.support.wire import Wire


class _Proxy(_Process):
    def __init__(self, directory, upstream_ports, *, subpath=""):
        super().__init__()
        self.directory = directory
        self.upstreams = [f"127.0.0.1:{port}" for port in upstream_ports]
        self.subpath = subpath
        self.port, self.plain_port = free_port(), free_port()
        self.url = f"https://localhost:{self.port}{subpath}"
        directory.mkdir(exist_ok=True)

    @property
    def tls(self):
        return ssl.create_default_context(cafile=self.ca_file)

    async def get(self, path, headers=None):
        """The response to a path sent exactly as written, with its `body`."""

        def fetch():
            web = http.client.HTTPSConnection("localhost", self.port, context=self.tls, timeout=30)
            with contextlib.closing(web):
                web.request("GET", path, headers=headers or {})
                response = web.getresponse()
                response.body = response.read()
                return response

        return await asyncio.to_thread(fetch)

    async def wire(self, *, source="127.0.0.1", headers=None):
        """A connection that sends nothing unless told to, not even a ping."""
        socket = await connect(
            f"wss{self.url.removeprefix('https')}/",
            ssl=self.tls,
            proxy=None,
            ping_interval=None,
            local_addr=(source, 0),
            additional_headers=headers,
        )
        return Wire(socket)

    async def _answers(self):
        with contextlib.suppress(OSError):
            return (await self.get("/metrics")).status


class Caddy(_Proxy):
    @property
    def ca_file(self):
        return self.directory / "caddy" / "pki" / "authorities" / "local" / "root.crt"

    def check_command(self):
        return [program("caddy"), "validate", "--config", self._write_config()]

    async def _command(self):
        return [program("caddy"), "run", "--config", self._write_config()]

    def _write_config(self):
        path = self.directory / "Caddyfile"
        options = [
            "admin off",
            "auto_https disable_redirects",
            "default_bind 127.0.0.1",
            "local_certs",
            "ocsp_stapling off",
            "skip_install_trust",
        ]
        path.write_text("\n".join(["{", *options, "}", f'import "{DEPLOY / "Caddyfile"}"', ""]))
        return path

    def _environment(self):
        folders = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(self.directory))
        settings = {"DOMAIN": f"localhost:{self.port}", "UPSTREAMS": " ".join(self.upstreams)}
        return folders | settings | {"SUBPATH": self.subpath}


class Nginx(_Proxy):
    @property
    def ca_file(self):
        return self.directory / "ca.pem"

    def check_command(self):
        return [program("nginx"), "-t", "-e", "stderr", "-c", self._write_config()]

    async def _command(self):
        return [program("nginx"), "-e", "stderr", "-c", self._write_config()]

    def _write_config(self):
        here, authority = self.directory, trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        certificate = authority.issue_cert("localhost")
        certificate.cert_chain_pems[0].write_to_path(here / "fullchain.pem")
        certificate.private_key_pem.write_to_path(here / "privkey.pem")
        shipped = (DEPLOY / "nginx.conf").read_text()
        upstream = re.search(r"server 127\.0\.0\.1:8765.*", shipped)[0]
        site = edited(
            re.sub(r"listen \[::\].*", "", shipped),  # Not every machine has IPv6.
            {
                "/etc/letsencrypt/live/example.org": here,
                "/var/log/nginx/access.log": "/dev/stderr",
                "example.org": "localhost",
                "listen 80": f"listen 127.0.0.1:{self.plain_port}",
                "listen 443": f"listen 127.0.0.1:{self.port}",
                "location / ": f"location {self.subpath}/ ",
                upstream: "".join(upstream.replace("127.0.0.1:8765", u) for u in self.upstreams),
            },
        )
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {here}/{kind};" for kind in kinds)
        path = here / "nginx.conf"
        path.write_text(
            f"daemon off; master_process off; pid {here}/pid; error_log stderr; events {{}}\n"
            f"http {{ access_log /dev/stderr; root {here}/empty; {folders}\n{site}}}\n"
        )
        return path
