"""Virtual hosts for tests: network namespaces on one isolated bridge."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from container_engine import command_succeeds, run_command

DELAY_PROXY = Path(__file__).with_name("delay_proxy.py")


class Host:
    def __init__(self, network, number):
        self.network, self.port = network, f"port{number}"
        self.name = f"{network.switch}-{number}"
        self.address = f"10.77.0.{number}"

        # The command prefix that runs a program in this host's namespace.
        self.prefix = ["ip", "netns", "exec", self.name]

    def start(self, *arguments):
        return self.network.shoal.start(*arguments, prefix=self.prefix)

    def disconnect(self):
        """Silently drops this host's packets in both directions."""
        run_command("ip", "-n", self.network.switch, "link", "set", self.port, "nomaster")

    def connect(self):
        run_command("ip", "-n", self.network.switch, "link", "set", self.port, "master", "bridge0")

    def start_delay_proxy(self, other, port, round_trip_ms):
        """Returns a local endpoint that forwards to `port` on `other`, adding `round_trip_ms`."""
        command = sys.executable, DELAY_PROXY, other.address, str(port), str(round_trip_ms)
        self.network.proxies.append(subprocess.Popen([*self.prefix, *command]))
        return f"tcp://127.0.0.1:{port}"


class VirtualNetwork:
    def __init__(self, shoal):
        self.shoal = shoal
        self.switch = f"shoal-test-{os.getpid()}"
        self.hosts, self.proxies = [], []

    def __enter__(self):
        if not command_succeeds("ip", "netns", "add", self.switch):
            pytest.skip("this user cannot create a network namespace")
        run_command("ip", "-n", self.switch, "link", "add", "bridge0", "up", "type", "bridge")
        return self

    def __exit__(self, *_):
        for proxy in self.proxies:
            proxy.kill()
            proxy.wait()
        for name in [host.name for host in self.hosts] + [self.switch]:
            run_command("ip", "netns", "delete", name)

    def add_host(self):
        host = Host(self, len(self.hosts) + 1)
        run_command("ip", "netns", "add", host.name)
        self.hosts.append(host)
        peer_arguments = "peer", "eth0", "netns", host.name
        run_command(
            "ip", "-n", self.switch, "link", "add", host.port, "up", "type", "veth", *peer_arguments
        )
        run_command("ip", "-n", host.name, "address", "add", f"{host.address}/24", "dev", "eth0")
        for device in "eth0", "lo":
            run_command("ip", "-n", host.name, "link", "set", device, "up")
        host.connect()
        return host
