"""The manifest against a real Kubernetes API server, which has no nodes and so runs nothing."""

import asyncio
import contextlib
import json
import secrets
import subprocess

import pytest

from tests.hosting.tools import DEPLOY, edited, install, program, run
from tests.support.processes import free_port
from tests.support.waiting import until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]


@contextlib.contextmanager
def running(*command):
    with subprocess.Popen([str(word) for word in command]) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
async def kubectl(tmp_path):
    tools = await install(tmp_path / "tools", "kubernetes-server", "kubernetes-client", "etcd")
    store, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, token, key = free_port(), secrets.token_hex(), tmp_path / "accounts.key"
    run(program("openssl"), "genrsa", "-out", key, 2048)
    (tmp_path / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    (tmp_path / "kubeconfig").touch()

    def call(*arguments, **options):
        return run(
            tools / "kubectl",
            f"--kubeconfig={tmp_path}/kubeconfig",
            f"--cache-dir={tmp_path}/cache",
            f"--server=https://127.0.0.1:{port}",
            f"--certificate-authority={tmp_path}/apiserver.crt",
            f"--token={token}",
            "--namespace=milligan",
            *arguments,
            **options,
        )

    with (
        running(
            tools / "etcd",
            f"--data-dir={tmp_path}/etcd",
            f"--listen-client-urls={store}",
            f"--advertise-client-urls={store}",
            f"--listen-peer-urls={peers}",
        ) as etcd,
        running(
            tools / "kube-apiserver",
            f"--etcd-servers={store}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            f"--cert-dir={tmp_path}",
            f"--token-auth-file={tmp_path}/tokens.csv",
            "--service-account-issuer=milligan",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-cluster-ip-range=10.96.0.0/24",
        ) as api_server,
    ):

        async def ready():
            assert (etcd.poll(), api_server.poll()) == (None, None)
            done = await asyncio.to_thread(call, "get", "--raw=/readyz", check=False)
            return done.returncode == 0

        await until(ready, timeout=120)
        yield call


async def test_kubernetes_accepts_the_manifest_under_its_strictest_pod_security(kubectl):
    kubectl("create", "namespace", "milligan")
    kubectl("label", "namespace", "milligan", "pod-security.kubernetes.io/warn=restricted")
    apply = ("apply", "--validate=strict", "--warnings-as-errors", "--filename=-")
    manifest = (DEPLOY / "kubernetes.yaml").read_text()
    kubectl(*apply, input=manifest)
    ingress = json.loads(kubectl("get", "ingress", "milligan", "--output=json").stdout)
    assert ingress["spec"]["ingressClassName"]

    for mistake, complaint in [
        ({"livenessProbe": "lifeProbe"}, "lifeProbe"),
        ({"runAsNonRoot: true": "runAsNonRoot: false"}, "would violate PodSecurity"),
    ]:
        done = kubectl(*apply, "--dry-run=server", input=edited(manifest, mistake), check=False)
        assert done.returncode != 0
        assert complaint in done.stderr
