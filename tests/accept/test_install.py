"""The result of `make install`, used from outside the checkout."""

import json
import re

import pytest
import yaml
from container_engine import ROOT, run_command


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("installed") / "a préfix"
    run_command("make", "install", f"PREFIX={prefix}", cwd=ROOT)
    return prefix


def list_subcommands(prefix):
    return re.findall(r"^  ([a-z]+) ", run_command(prefix / "bin/shoal", "--help"), re.M)


def test_mission_runs_from_any_directory(prefix, tmp_path):
    (tmp_path / "link").symlink_to(prefix / "bin/shoal")
    run_command(tmp_path / "link", "run", "mission", "--report", cwd=tmp_path)
    summary = json.loads((tmp_path / "runs/mission-1/summary.json").read_text())
    assert summary["outcome"] == "success"
    assert (tmp_path / "runs/mission-1/report.html").exists()


def test_builtin_scenarios_do_not_reference_the_checkout(prefix, tmp_path):
    for path in (ROOT / "configs").glob("*.yaml"):
        assert str(ROOT) not in run_command(prefix / "bin/shoal", "check", path.stem, cwd=tmp_path)


def test_every_subcommand_has_an_example_and_a_man_page_section(prefix):
    page = (prefix / "share/man/man1/shoal.1").read_text()
    assert len(list_subcommands(prefix)) > 15
    for command in list_subcommands(prefix):
        assert f"\nexample: shoal {command}" in run_command(prefix / "bin/shoal", command, "--help")
        assert f"\n.SS {command}\n" in page


@pytest.mark.parametrize(
    ("line", "expected_completions"),
    [("ba", ["batch"]), ("run mission --in", ["--in-process"]), ("batch surr", ["surround"])],
)
def test_bash_completion(prefix, tmp_path, line, expected_completions):
    script = """
        . "$1/share/bash-completion/completions/shoal"
        COMP_WORDS=("$1/bin/shoal" $2) && COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _shoal "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}"
    """
    completions = run_command("bash", "-c", script, "bash", prefix, line, cwd=tmp_path).split()
    assert completions == expected_completions


def test_citation_version_matches_the_executable(prefix):
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert run_command(prefix / "bin/shoal", "--version").split() == ["shoal", citation["version"]]
