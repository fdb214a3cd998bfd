"""Locates the native build of Shoal that is bundled with the package."""

from pathlib import Path

from shoal.client import ShoalError


def find_native_file(relative_path: str) -> Path:
    """Returns the bundled file at `relative_path`. Raises ShoalError if it is missing."""
    path = Path(__file__).parent / "native" / relative_path
    if not path.exists():
        # A strict editable installation links only files, so the build is beside the link's target.
        path = Path(__file__).resolve().parent / "native" / relative_path
    if not path.exists():
        raise ShoalError(f"{path} is missing; install the package without SHOAL_CLIENT_ONLY")
    return path
