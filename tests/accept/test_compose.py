"""The commands of docs/containers.md, on a real container engine."""

import json
import os
import re
import signal
import urllib.request

import pytest
from compose_project import OWNER, ComposeProject, get_service_name, read_documented_command
from container_engine import ROOT, run_command
from harness import IS_SAMPLE_RUN

# The limit on image size above its base. oneDNN, NetCDF and their dependencies are nearly all of
# it.
MAX_IMAGE_BYTES = 150e6

# The limit for an `up` that fails. It is below the 90 s after which a participant times out.
FAILURE_TIMEOUT_S = 80

SCENARIO_NAMES = sorted(path.stem for path in (ROOT / "configs").glob("*.yaml"))


def list_clean_exit_states(agent_count):
    other_services = ["console", "coordinator", "keys", "ready", "trainer", "world"]
    return [(name, "exited", 0) for name in ["agent"] * agent_count + other_services]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with ComposeProject(tmp_path_factory.mktemp("compose")) as project:
        yield project


@pytest.fixture(scope="module")
def first_run(project):
    return project.up(read_documented_command("A full swarm"))


def run_ctl(project, *arguments):
    return json.loads(project.compose("run", "--rm", "--no-TTY", "ctl", *arguments))


@pytest.fixture(scope="class")
def live_containers(project, first_run, session_shoal):
    """The containers of a real-time run that continues until it is stopped."""
    existing = set(project.runs_directory.glob("mission-*/run.mcap"))
    project.compose("up", "--detach", SHOAL_SPEED="1", SHOAL_AGENTS="4")
    session_shoal.wait_until(
        lambda: set(project.runs_directory.glob("mission-*/run.mcap")) != existing
    )
    session_shoal.wait_until(lambda: run_ctl(project, "status")["state"] == "running")
    running = [
        container for container in project.inspect_containers() if container["State"]["Running"]
    ]
    other_services = ["console", "coordinator", "trainer", "world"]
    assert sorted(map(get_service_name, running)) == ["agent"] * 4 + other_services
    yield running
    project.compose("stop")


def test_mission_passes_four_stages_and_captures(first_run):
    stages = [stage["name"] for stage in first_run.summary["stages"]]
    assert list(dict.fromkeys(stages)) == ["ferry", "search", "track", "capture"]
    assert stages[-1] == "capture"
    assert first_run.summary["outcome"] == "success"


def test_digest_matches_in_process_run(project, first_run):
    assert first_run.summary["digest"] == project.compute_in_process_digest("mission")


def test_trainer_stores_experience_and_learns_from_it(first_run):
    assert int(first_run.log.split("learning from ")[1].split()[0]) > 20, first_run.log
    assert (first_run.training_directory / "policy.model.experience").stat().st_size > 1000
    assert (first_run.training_directory / "policy.model").stat().st_uid == OWNER[0]


def test_trainer_says_what_it_gained_or_kept(first_run):
    assert re.search("(improved on|kept the weights of) capture.model", first_run.log)


def fetch_page(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60) as page:
        return page.read()


def test_finished_run_can_be_reviewed(project, first_run):
    with project.start_shell(read_documented_command("Reviewing a run")) as process:
        try:
            url = next(line for line in process.stdout if line.startswith("console: ")).split()[1]
            assert b"<canvas" in fetch_page(url)
        finally:
            label = f"label=com.docker.compose.project={project.name}"
            container_ids = run_command("docker", "ps", "--quiet", "--filter", label).split()
            run_command("docker", "stop", *container_ids)
        process.communicate(timeout=FAILURE_TIMEOUT_S)
    assert process.returncode == 0


def test_every_service_exits_cleanly(first_run):
    assert first_run.exit_states == list_clean_exit_states(agent_count=4), first_run.log


def test_results_are_owned_by_the_directory_owner(first_run):
    paths = [first_run.directory, *first_run.directory.iterdir()]
    assert {"run.mcap", "scenario.yaml", "summary.json"} <= {path.name for path in paths}
    assert {(path.stat().st_uid, path.stat().st_gid) for path in paths} == {OWNER}


def test_one_small_non_root_image_serves_every_role(project, first_run):
    (image,) = json.loads(
        run_command(
            "docker", "inspect", *{container["Image"] for container in first_run.containers}
        )
    )
    (base,) = json.loads(run_command("docker", "inspect", project.environment["SHOAL_BASE"]))
    assert image["Size"] - base["Size"] < MAX_IMAGE_BYTES
    user = run_command(
        "docker", "run", "--rm", "--network=none", "--entrypoint=id", image["Id"], "-u"
    )
    assert int(user) != 0


def test_second_up_sizes_the_fleet_to_the_agent_count(project, first_run):
    summary = first_run.summary
    second_run = project.up(read_documented_command("Scaling"))
    assert second_run.directory != first_run.directory
    assert second_run.summary["outcome"] == "success"
    expected_digest = project.compute_in_process_digest("mission", "--set=vehicles.0.count=12")
    assert second_run.summary["digest"] == expected_digest
    assert second_run.exit_states == list_clean_exit_states(agent_count=12), second_run.log
    assert first_run.summary == summary
    assert "made the keys" in first_run.log
    assert "kept the keys" in second_run.log


def test_too_few_agents_are_reported(project, first_run, session_shoal):
    project.compose("up", "--detach", "--scale", "agent=2")
    message = "2 agents have joined, and the run needs at least 3"
    session_shoal.wait_until(lambda: message in project.compose("logs", "world"))
    project.compose("stop")


def test_documented_scenario_runs_as_written(project, first_run):
    compose_run = project.up(read_documented_command("Choosing the run"))
    assert compose_run.exit_states == list_clean_exit_states(agent_count=4), compose_run.log
    assert compose_run.summary["digest"] == project.compute_in_process_digest("follow", "--seed=7")


@pytest.mark.skipif(IS_SAMPLE_RUN, reason="excluded from the sample run")
@pytest.mark.parametrize("name", SCENARIO_NAMES)
def test_built_in_scenario_runs_as_written(project, first_run, name):
    compose_run = project.up(SHOAL_SCENARIO=name)
    assert compose_run.exit_states == list_clean_exit_states(agent_count=4), compose_run.log
    assert compose_run.summary["digest"] == project.compute_in_process_digest(name)


def test_invalid_scenario_ends_up_with_the_error(project, first_run):
    (project.directory / "configs/typo.yaml").write_text("duratoin_s: 10\n")
    compose_run = project.up(
        SHOAL_SCENARIO="configs/typo.yaml", status=1, timeout_s=FAILURE_TIMEOUT_S
    )
    assert "duratoin_s" in compose_run.log
    assert not compose_run.new_directories
    assert not any(container["State"]["Running"] for container in compose_run.containers)


@pytest.mark.skipif(IS_SAMPLE_RUN, reason="excluded from the sample run")
def test_failure_after_the_agents_join_ends_up_with_the_error(project, first_run):
    compose_run = project.up(SHOAL_SCENARIO="follow", SHOAL_AGENTS="3", timeout_s=FAILURE_TIMEOUT_S)
    assert "start 2 for the scenario as written" in compose_run.log
    assert ("world", "exited", 2) in compose_run.exit_states


def test_python_agent_attaches_from_the_host(project, first_run, shoal):
    command = read_documented_command("An external agent")
    duration_flag = "--set=duration_s=120"
    compose_run = project.up(command, SHOAL_FLAGS=duration_flag)
    assert compose_run.exit_states == list_clean_exit_states(agent_count=4), compose_run.log
    (world,) = (entry for entry in compose_run.containers if get_service_name(entry) == "world")
    (bindings,) = world["HostConfig"]["PortBindings"].values()
    assert [binding["HostIp"] for binding in bindings] == ["127.0.0.1"]
    assert "--key" in world["Args"]

    _, vehicle_id, *agent_command = command.split()
    endpoint = shoal.find_free_endpoint()
    flags = duration_flag, "--in-process", "--external", vehicle_id, "--listen", endpoint
    job = shoal.start("run", "mission", "--out=out", *flags)
    project.run_shell(" ".join([*agent_command, "--connect", endpoint]))
    job.wait()
    assert compose_run.summary["digest"] == shoal.open_run("out").digest


def test_stopped_run_resumes_to_the_same_digest(project, first_run, session_shoal):
    existing = set(project.runs_directory.glob("survey-*"))
    flags = "--set=duration_s=600"
    project.compose("up", "--detach", SHOAL_SCENARIO="survey", SHOAL_SPEED="1", SHOAL_FLAGS=flags)
    (directory,) = session_shoal.wait_until(
        lambda: set(project.runs_directory.glob("survey-*")) - existing
    )
    session_shoal.wait_until(lambda: run_ctl(project, "status")["sim_time_s"] > 0)
    project.compose("stop")
    run = session_shoal.open_run(directory)
    assert run.summary["outcome"] == "aborted"
    resumed_run = project.up(
        read_documented_command("Resuming").replace("mission-1", directory.name)
    )
    assert resumed_run.exit_states == list_clean_exit_states(agent_count=4), resumed_run.log
    assert run.digest == project.compute_in_process_digest("survey", flags)


@pytest.mark.skipif(IS_SAMPLE_RUN, reason="excluded from the sample run")
def test_environment_selects_scenario_seed_flags_and_fleet(project, first_run):
    scenario = project.directory / "configs/mine.yaml"
    scenario.write_text((project.directory / "configs/mission.yaml").read_text())
    flags = "--set duration_s=600"
    compose_run = project.up(
        SHOAL_SCENARIO="configs/mine.yaml", SHOAL_SEED="7", SHOAL_FLAGS=flags, SHOAL_AGENTS="5"
    )
    assert compose_run.directory.name == "mine-1"
    assert compose_run.exit_states == list_clean_exit_states(agent_count=5), compose_run.log
    expected = project.compute_in_process_digest(
        scenario, "--seed", "7", "--set=vehicles.0.count=5", *flags.split()
    )
    assert compose_run.summary["digest"] == expected


@pytest.mark.skipif(IS_SAMPLE_RUN, reason="excluded from the sample run")
@pytest.mark.skipif(os.geteuid() != 0, reason="chown to root requires root")
def test_root_owned_directory_receives_results(project, first_run):
    os.chown(project.runs_directory, 0, 0)
    try:
        compose_run = project.up(SHOAL_FLAGS="--set duration_s=60")
    finally:
        os.chown(project.runs_directory, *OWNER)
    assert compose_run.exit_states == list_clean_exit_states(agent_count=4), compose_run.log
    assert (compose_run.directory / "summary.json").stat().st_uid == 0


class TestWhileRunning:
    def test_no_process_is_root_or_has_a_capability(self, live_containers):
        for container in live_containers:
            process_table = run_command(
                "docker", "top", container["Id"], "-o", "pid,comm"
            ).splitlines()
            assert len(process_table) == 2, process_table
            text = run_command("docker", "exec", container["Id"], "cat", "/proc/1/status")
            status = dict(line.split(":", 1) for line in text.splitlines())
            assert status["Name"].strip().startswith("shoal-")
            assert "0" not in status["Uid"].split() + status["Gid"].split()
            assert int(status["CapPrm"], 16) == int(status["CapBnd"], 16) == 0

    def test_each_container_holds_only_its_own_key(self, live_containers):
        for container in live_containers:
            role = get_service_name(container)
            find_command = ["find", "/keys", "/work", "/usr/local", "-name", "*.key"]
            key_paths = run_command(
                "docker", "exec", "--user=10001", container["Id"], *find_command
            )
            assert key_paths.split() == ([] if role == "console" else [f"/keys/{role}/{role}.key"])

    def test_only_the_console_is_published_and_only_on_loopback(self, live_containers):
        for container in live_containers:
            ports = container["HostConfig"]["PortBindings"] or {}
            hosts = [binding["HostIp"] for bindings in ports.values() for binding in bindings]
            (network,) = container["NetworkSettings"]["Networks"]
            internal = json.loads(run_command("docker", "network", "inspect", network))[0][
                "Internal"
            ]
            is_console = get_service_name(container) == "console"
            assert (hosts, internal) == ((["127.0.0.1"], False) if is_console else ([], True))

    def test_console_responds_at_its_printed_url(self, project, live_containers):
        url = re.findall(r"http://127\.0\.0\.1:\S+", project.compose("logs", "console"))[-1]
        assert b"<canvas" in fetch_page(url)

    def test_run_replays_after_live_fault_and_container_restarts(
        self, project, live_containers, session_shoal
    ):
        (fault,) = json.loads(
            project.run_shell(read_documented_command("A dropout") + " 2>/dev/null")
        )
        restarted, crashed = [
            container for container in live_containers if get_service_name(container) == "agent"
        ][:2]
        run_command("docker", "restart", restarted["Id"])
        os.kill(crashed["State"]["Pid"], signal.SIGKILL)
        run_ctl(project, "speed", "0")
        world = next(
            container for container in live_containers if get_service_name(container) == "world"
        )
        assert run_command("docker", "wait", world["Id"]).strip() == "0"

        directory = max(
            project.runs_directory.glob("mission-*"), key=lambda path: path.stat().st_mtime
        )
        results = session_shoal.open_run(directory)
        assert sum(row["kind"] == "rejoin" for row in results.read_table("events")) == 2
        scheduled = {"at_s": fault["start_s"], "for_s": 600, "vehicles": ["auv-2"]}
        flags = session_shoal.format_set_flags({"faults": [scheduled]})
        assert results.digest == project.compute_in_process_digest("mission", *flags)
        session_shoal("replay", directory)
