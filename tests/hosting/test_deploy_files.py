"""Each shipped file against its own tool, and what it runs against the real server."""

import asyncio
import ipaddress
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from milligan_server.app.settings import Settings
from tests.app.running import succeeds
from tests.hosting.tools import (
    DEPLOY,
    ROOT,
    STAGES,
    edited,
    from_conda_forge,
    instruction,
    program,
    run,
)
from tests.support.processes import RedisProcess, ServerProcess

pytestmark = pytest.mark.slow

BIN = Path(sys.executable).parent
UNITS = sorted((DEPLOY / "systemd").iterdir())
MANIFEST = {
    (item["kind"], item["metadata"]["name"]): item
    for item in yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text())
}


def compose_config(compose, folder, dot_env):
    shutil.copy(DEPLOY / "compose.yaml", folder)
    (folder / ".env").write_text(dot_env)
    return run(compose, "config", cwd=folder, check=False)


def redis_options(command):
    return {flag[2:]: value for flag, value in zip(command[1::2], command[2::2], strict=True)}


async def serves_without_warnings(env, backup_arguments, tmp_path, connect):
    """Run a file's Redis, server and backup as it configures them, but on this machine."""
    durable_only_if_told = {"appendonly": "no", "appendfsync": "everysec"}
    options = durable_only_if_told | redis_options(instruction("redis", "CMD"))
    async with RedisProcess(tmp_path / "redis", **options) as redis:
        env = env | {"MILLIGAN_REDIS": redis.url}
        async with ServerProcess(env=env) as server:
            password = env.get("MILLIGAN_PASSWORD")
            welcome = await (await connect(server)).hello("Fox", password=password)
            arguments = [tmp_path if word == "/backups" else word for word in backup_arguments]
            await succeeds(*arguments, env=env)
    assert "warning" not in server.output.lower()
    assert len(list(tmp_path.glob("milligan-*.jsonl.gz"))) == 1
    return welcome


async def test_compose_needs_only_the_domain(tmp_path, connect):
    compose = await from_conda_forge("docker-compose", tmp_path / "tools")
    assert "DOMAIN" in compose_config(compose, tmp_path, "").stderr
    done = compose_config(compose, tmp_path, "DOMAIN=cards.example.org\nMILLIGAN_PASSWORD=sesame\n")
    assert (done.returncode, done.stderr) == (0, "")
    config = yaml.safe_load(done.stdout)
    services = config["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]
    assert services["caddy"]["environment"]["DOMAIN"] == "cards.example.org"
    env = services["milligan"]["environment"]
    assert env["MILLIGAN_PASSWORD"] == "sesame"
    backup = re.search("milligan-server (.*?);", services["backup"]["entrypoint"][-1])[1].split()
    welcome = await serves_without_warnings(env, backup, tmp_path, connect)
    assert welcome["public_url"] == "https://cards.example.org"

    redis = services["redis"]
    assert redis["build"]["target"] == "redis"
    assert not redis.keys() & {"command", "entrypoint"}
    # Caddy sees IPv6 players' own addresses, and is believed if it comes over IPv6 itself.
    (front,) = (config["networks"][name] for name in services["caddy"]["networks"])
    assert front["enable_ipv6"]
    subnet = ipaddress.IPv6Network(front["ipam"]["config"][0]["subnet"])
    assert subnet in Settings(trusted_proxies=env["MILLIGAN_TRUSTED_PROXIES"]).proxy_networks()


def test_the_manifest_fits_the_kubernetes_schema(tmp_path):
    validate = (BIN / "kubernetes-validate", "--strict")
    assert run(*validate, DEPLOY / "kubernetes.yaml").stdout.count("passed") == len(MANIFEST)
    misspelt = edited((DEPLOY / "kubernetes.yaml").read_text(), {"livenessProbe": "lifeProbe"})
    (tmp_path / "misspelt.yaml").write_text(misspelt)
    assert run(*validate, tmp_path / "misspelt.yaml", check=False).returncode != 0


async def test_the_manifests_settings_run_a_server(tmp_path, connect):
    server = MANIFEST["Deployment", "milligan"]["spec"]["template"]["spec"]
    redis = MANIFEST["StatefulSet", "redis"]["spec"]["template"]["spec"]
    backup = MANIFEST["CronJob", "backup"]["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    assert [pod["enableServiceLinks"] for pod in (server, redis, backup)] == [False] * 3
    carried = MANIFEST["Ingress", "milligan"]["metadata"]["annotations"]
    assert ("Service", carried["nginx.org/websocket-services"]) in MANIFEST
    assert "/milligan-redis:" in redis["containers"][0]["image"]
    assert not redis["containers"][0].keys() & {"command", "args"}
    welcome = await serves_without_warnings(
        MANIFEST["ConfigMap", "milligan"]["data"],
        backup["containers"][0]["args"],
        tmp_path,
        connect,
    )
    assert welcome["public_url"] == "https://example.org"


def test_systemd_accepts_the_units_and_finds_them_confined(tmp_path):
    analyse = program("systemd-analyze")
    for unit in UNITS:
        (tmp_path / unit.name).write_text(unit.read_text().replace("/opt/milligan/bin", str(BIN)))
    done = run(analyse, "verify", *(tmp_path / unit.name for unit in UNITS))
    assert "milligan" not in done.stdout + done.stderr
    for service in tmp_path.glob("*.service"):
        run(analyse, "security", "--offline=true", "--threshold=20", service)


async def test_the_timers_command_backs_up_the_services_data(tmp_path):
    def command_and_environment(name):
        text = edited((DEPLOY / "systemd" / name).read_text(), {"/var/lib": tmp_path})
        env = dict(re.findall(r"^Environment=(MILLIGAN_\w+)=(.*)", text, re.MULTILINE))
        for folder in re.search("StateDirectory=(.*)", text)[1].split():
            (tmp_path / folder).mkdir(exist_ok=True)
        return shlex.split(re.search("ExecStart=(.*)", text)[1])[1:], env

    flags, env = command_and_environment("milligan.service")
    async with ServerProcess(*flags, env=env):
        arguments, env = command_and_environment("milligan-backup.service")
        await succeeds(*arguments, env=env)
    assert len(list((tmp_path / "milligan-backups").iterdir())) == 1


@pytest.mark.timeout(600)
async def test_the_dockerfiles_install_steps_give_a_server_that_passes_its_health_check(tmp_path):
    """No container is involved: the build stage's commands run in a folder, on this Python."""
    source, prefix = tmp_path / "src", tmp_path / "opt"
    source.mkdir()
    build_stage = STAGES["build"]
    sent_to_builder = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    for line in re.findall("^COPY (.*)", build_stage, re.MULTILINE):
        *names, target = line.split()
        for name in names:
            assert f"!{name}" in sent_to_builder
            if (ROOT / name).is_dir():
                unwanted = shutil.ignore_patterns("node_modules", "__pycache__")
                shutil.copytree(ROOT / name, source / target, ignore=unwanted)
            else:
                shutil.copy(ROOT / name, source / target)
    path = {"PATH": os.pathsep.join([str(BIN), os.environ["PATH"]])}
    for step in re.findall("^RUN (.*)", build_stage, re.MULTILINE):
        run("sh", "-c", edited(step, {"/opt/milligan": prefix}), cwd=source, env=path)
    shutil.rmtree(source)

    class Installed(ServerProcess):
        async def _command(self):
            (entry_point,) = instruction("", "ENTRYPOINT")
            return [prefix / "bin" / entry_point, "--port", self.port, *self.flags]

    _, *health_check = instruction("", "HEALTHCHECK")

    async def healthy(port):
        command, env = (prefix / "bin" / "python", *health_check), {"MILLIGAN_PORT": str(port)}
        return (await asyncio.to_thread(run, *command, env=env, check=False)).returncode == 0

    async with RedisProcess(tmp_path / "redis") as redis, Installed("--redis", redis.url) as server:
        assert await healthy(server.port)
        assert "<html" in (await server.get("/"))[1]
        await redis.kill()
        assert not await healthy(server.port)
