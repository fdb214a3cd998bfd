"""`shoal keys` writes a complete set of keys or none."""

import resource
import subprocess

import pytest
import zmq.auth
from harness import BINARY, TIMEOUT_S

ROLES = "world", "agent", "coordinator", "operator", "trainer", "worker"


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def assert_complete_set(directory):
    for role in ROLES:
        path = directory / role / f"{role}.key"
        public_key, secret_key = zmq.auth.load_certificate(path)
        assert zmq.curve_public(secret_key) == public_key
        assert path.stat().st_mode & 0o077 == 0
        if role != "world":
            (public_path,) = directory.glob(f"*/{role}.pub")
            assert zmq.auth.load_certificate(public_path) == (public_key, None)
    assert len(read_files(directory)) == 11


# The world's key fits in 200 bytes, and a client's does not.
@pytest.mark.parametrize("limit_bytes", [0, 200])
def test_write_error_leaves_no_key(shoal, limit_bytes):
    result = subprocess.run(
        [BINARY, "keys"],
        cwd=shoal.directory,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_S,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit_bytes, limit_bytes)),
    )
    assert result.returncode == 1 and "cannot write" in result.stderr, result.stderr
    assert not read_files(shoal.directory / "keys")
    assert "made" in shoal("keys").stdout
    assert_complete_set(shoal.directory / "keys")


def test_empty_keys_are_replaced(shoal):
    shoal("keys")
    for path in read_files(shoal.directory / "keys"):
        path.write_bytes(b"")
    assert "made" in shoal("keys").stdout
    assert_complete_set(shoal.directory / "keys")


@pytest.mark.parametrize("name", ["agent/agent.key", "world/agent.pub"])
def test_truncated_key_in_a_set_is_rejected(shoal, name):
    shoal("keys")
    path = shoal.directory / "keys" / name
    path.write_bytes(path.read_bytes()[:-20])
    files = read_files(shoal.directory / "keys")
    assert name in shoal("keys", status=2).stderr
    assert read_files(shoal.directory / "keys") == files


def test_concurrent_commands_create_one_set(shoal):
    jobs = [shoal.start("keys") for _ in range(6)]
    assert sum("made" in job.wait().stdout for job in jobs) == 1
    assert_complete_set(shoal.directory / "keys")
