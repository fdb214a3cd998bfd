"""The Docker stacks, deployed on a single-node swarm that listens on loopback."""

import json
import os
import signal
import subprocess

import pytest
from compose_project import ComposeProject
from container_engine import BUILD, run_command
from harness import IS_SAMPLE_RUN


class Stack:
    def __init__(self, project, name):
        self.project, self.name = project, f"{project.name}-{name}"

    def deploy(self, file, **variables):
        flags = "--resolve-image=never", f"--compose-file=docker/{file}"
        environment = self.project.environment | variables
        run_command(
            "docker",
            "stack",
            "deploy",
            *flags,
            self.name,
            cwd=self.project.directory,
            env=environment,
        )

    def list_containers(self, service, *flags):
        label = f"label=com.docker.swarm.service.name={self.name}_{service}"
        ids = run_command("docker", "ps", "--quiet", "--filter", label, *flags).split()
        return json.loads(run_command("docker", "inspect", *ids)) if ids else []

    def list_healthy(self, service):
        return self.list_containers(service, "--filter=health=healthy")

    def list_finished(self, service):
        return self.list_containers(service, "--all", "--filter=exited=0")

    def copy_result(self, container, path, destination):
        run_command("docker", "cp", f"{container['Id']}:/work/runs/{path}", destination)


@pytest.fixture(scope="module")
def swarm(tmp_path_factory):
    with ComposeProject(tmp_path_factory.mktemp("swarm")) as project:
        swarm_state = run_command("docker", "info", "--format={{.Swarm.LocalNodeState}}").strip()
        if swarm_state != "inactive":
            pytest.skip("the engine already belongs to a swarm, which this test must not modify")
        project.compose("build")
        run_command(BUILD / "bin/shoal", "keys", cwd=project.directory)
        address_flags = "--advertise-addr=127.0.0.1", "--listen-addr=127.0.0.1:2377"
        run_command("docker", "swarm", "init", *address_flags, "--data-path-addr=127.0.0.1")
        try:
            node = run_command("docker", "node", "ls", "--quiet").strip()
            run_command("docker", "node", "update", "--label-add=shoal.results=true", node)
            yield project
        finally:
            run_command("docker", "swarm", "leave", "--force")


@pytest.fixture
def stack(swarm, shoal, request):
    stack = Stack(swarm, request.node.name[-8:].strip("_"))
    yield stack
    subprocess.run(["docker", "stack", "rm", stack.name], capture_output=True)
    label = f"label=com.docker.stack.namespace={stack.name}"
    shoal.wait_until(lambda: not run_command("docker", "ps", "--all", "--quiet", "--filter", label))
    run_command("docker", "volume", "rm", "--force", f"{stack.name}_runs")


def test_mission_resumes_after_its_world_is_killed(shoal, stack):
    stack.deploy("stack.yml", SHOAL_AGENTS="5", SHOAL_FLAGS="--seed=3 --speed=500")
    (first_world,) = shoal.wait_until(lambda: stack.list_healthy("world"))
    status_command = (
        "docker",
        "exec",
        first_world["Id"],
        "shoal",
        "ctl",
        "--run=runs/mission",
        "status",
    )
    shoal.wait_until(lambda: json.loads(run_command(*status_command))["sim_time_s"] > 1000)
    os.kill(first_world["State"]["Pid"], signal.SIGKILL)

    (second_world,) = shoal.wait_until(lambda: stack.list_finished("world"))
    assert "resuming" in run_command("docker", "logs", second_world["Id"])
    stack.copy_result(second_world, "mission", shoal.directory / "fetched")
    in_process_run = shoal.run("mission", "--in-process", "--seed=3", "--set=vehicles.0.count=5")
    assert shoal.open_run("fetched").digest == in_process_run.digest
    shoal.wait_until(lambda: len(stack.list_finished("agent")) == 5)


@pytest.mark.skipif(IS_SAMPLE_RUN, reason="excluded from the sample run")
def test_containerised_workers_train_the_same_model(shoal, stack):
    training = "ddpg capture --updates=3000"
    stack.deploy("stack-training.yml", SHOAL_TRAINING=training, SHOAL_WORKERS="2")
    (trainer,) = shoal.wait_until(lambda: stack.list_finished("trainer"))
    stack.copy_result(trainer, "policy.model", shoal.directory / "fetched.model")
    shoal("train", *training.split(), "--out=local.model")
    digests = [
        shoal.run("capture", "--in-process", settings={"capture.model": name}).digest
        for name in ("fetched.model", "local.model")
    ]
    assert digests[0] == digests[1]
