"""Validates the manifests against a real API server on loopback. It has no node, so no pod runs."""

import shutil
import subprocess

import pytest
import yaml
from compose_project import find_free_port
from container_engine import BUILD, ROOT, command_succeeds, install_conda_programs, run_command

MANIFESTS = sorted((ROOT / "docker/kubernetes").glob("*.yaml"))


@pytest.fixture(scope="module")
def kubectl(session_shoal, tmp_path_factory):
    bin_directory = install_conda_programs(
        "kubernetes", "kubernetes-server", "kubernetes-client", "etcd"
    )
    directory = tmp_path_factory.mktemp("kubernetes")
    port = find_free_port()
    etcd_url, etcd_peer_url = (f"http://127.0.0.1:{find_free_port()}" for _ in range(2))
    run_command("openssl", "genrsa", "-out", directory / "accounts.pem")
    (directory / "tokens.csv").write_text(f"{port}-token,test,1,system:masters\n")
    commands = [
        f"etcd --listen-client-urls={etcd_url} --advertise-client-urls={etcd_url}"
        f" --listen-peer-urls={etcd_peer_url} --unsafe-no-fsync",
        f"kube-apiserver --etcd-servers={etcd_url} --bind-address=127.0.0.1 --secure-port={port}"
        " --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=."
        " --token-auth-file=tokens.csv --authorization-mode=RBAC --service-account-issuer=test"
        " --service-account-key-file=accounts.pem --service-account-signing-key-file=accounts.pem"
        " --service-cluster-ip-range=10.0.0.0/24",
    ]
    with open(directory / "log", "w") as log:
        servers = [
            subprocess.Popen([bin_directory / name, *flags], cwd=directory, stdout=log, stderr=log)
            for name, *flags in map(str.split, commands)
        ]
    client = [
        bin_directory / "kubectl",
        f"--server=https://127.0.0.1:{port}",
        f"--token={port}-token",
        f"--certificate-authority={directory}/apiserver.crt",
        f"--cache-dir={directory}/cache",
        "--kubeconfig=/dev/null",
    ]
    try:
        session_shoal.wait_until(lambda: command_succeeds(*client, "get", "namespace", "default"))
        run_command(
            *client, "label", "namespace", "default", "pod-security.kubernetes.io/warn=restricted"
        )
        yield [*client, "--warnings-as-errors"]
    finally:
        for server in servers:
            server.kill()
            server.wait()


@pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda path: path.name)
def test_manifest_is_valid_and_meets_the_restricted_standard(kubectl, manifest):
    assert "job.batch/" in run_command(*kubectl, "create", "--validate=strict", "-f", manifest)


@pytest.mark.parametrize(
    ("valid_text", "invalid_text"),
    [("readOnly:", "readonly:"), ("runAsNonRoot: true", "runAsNonRoot: false")],
)
def test_server_rejects_an_invalid_manifest(kubectl, tmp_path, valid_text, invalid_text):
    text = (ROOT / "docker/kubernetes/mission.yaml").read_text().replace("shoal-", "other-")
    for content, is_valid in (text, True), (text.replace(valid_text, invalid_text), False):
        (tmp_path / "copy.yaml").write_text(content)
        command = "create", "--validate=strict", "--dry-run=server", "-f", tmp_path / "copy.yaml"
        assert command_succeeds(*kubectl, *command) == is_valid


def mount_secret(source, destination):
    """Reproduces the kubelet's secret layout: symlinks through `..data` to a hidden directory."""
    shutil.copytree(source, destination / "..now")
    (destination / "..data").symlink_to("..now")
    for path in source.iterdir():
        (destination / path.name).symlink_to(f"..data/{path.name}")


def test_mission_commands_run_as_processes_with_keys_mounted_as_secrets(shoal):
    shoal("keys")
    address = shoal.find_free_endpoint()
    jobs = []
    for job in yaml.safe_load_all((ROOT / "docker/kubernetes/mission.yaml").read_text()):
        if job["kind"] != "Job":
            continue
        (container,) = job["spec"]["template"]["spec"]["containers"]
        role = container["name"]
        mount_secret(shoal.directory / "keys" / role, shoal.directory / role)
        arguments = [
            argument.replace("/keys/", f"{role}/")
            .replace("tcp://0.0.0.0:5550", address)
            .replace("tcp://shoal-world:5550", address)
            for argument in container["args"]
        ]
        command = [ROOT / "docker" / argument for argument in container.get("command", [])] or [
            "shoal"
        ]
        options = {"cwd": shoal.directory, "env": {"PATH": f"{BUILD}/bin:/usr/bin"}}
        for _ in range(job["spec"].get("parallelism", 1)):
            jobs.append(subprocess.Popen(command + arguments, **options))
    assert [job.wait(400) for job in jobs] == [0] * 14
    assert shoal.open_run("runs/mission").summary["outcome"] == "success"
