"""Loads a run or a batch as pandas tables."""

import json
import os
import subprocess
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from shoal.native import find_native_file

# These columns are always parsed as strings, since a vehicle's id may be 7 or NA.
_STRING_COLUMNS = (
    "id",
    "kind",
    "from",
    "to",
    "outcome",
    "detail",
    "digest",
    "reason",
    "reason_category",
)


@dataclass
class Run:
    summary: dict[str, Any]  # Empty if the run was interrupted.
    tracks: pd.DataFrame
    packets: pd.DataFrame
    events: pd.DataFrame


def _read_table(path: Path) -> pd.DataFrame:
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(_STRING_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
    )
    # Remove the leading quote that stops spreadsheets from evaluating a value as a formula.
    for column in table.columns.intersection(list(_STRING_COLUMNS)):
        table[column] = table[column].str.replace(r"^'(?=[=+\-@\t\r])", "", regex=True)
    return table


def load(run: str | os.PathLike[str]) -> Run:
    """Returns the recording in the run directory `run` as tables. Does not modify `run`."""
    recording = Path(run, "run.mcap").resolve(strict=True)
    with tempfile.TemporaryDirectory() as temporary_path:
        export_directory = Path(temporary_path)
        (export_directory / "run.mcap").symlink_to(recording)
        export = subprocess.run(
            [find_native_file("bin/shoal"), "export", temporary_path],
            capture_output=True,
            text=True,
        )
        message = export.stderr.strip().replace(temporary_path, os.fspath(run))
        if export.returncode:
            raise ValueError(message)
        if message:  # The tables are incomplete.
            warnings.warn(message, stacklevel=2)
        summary_path = export_directory / "summary.json"
        return Run(
            json.loads(summary_path.read_bytes()) if summary_path.exists() else {},
            *(
                _read_table(export_directory / f"{table}.csv")
                for table in ("tracks", "packets", "events")
            ),
        )


def load_batch(batch: str | os.PathLike[str]) -> pd.DataFrame:
    """Returns a table with one row per run in the batch directory `batch`."""
    return _read_table(Path(batch, "runs.csv"))
