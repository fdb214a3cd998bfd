"""Checks each #include against tools/dependencies.txt, and that no headers form a cycle.

usage: check_dependencies.py [ROOT]
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

TABLE_PATH = "tools/dependencies.txt"
INCLUDE_PATTERN = re.compile(r'^\s*#\s*include\s*(["<])([^">]+)', re.MULTILINE)
GENERATED_PATTERN = re.compile(r"proto/(\w+\.pb-c|layout)\.h")

Table = dict[str, set[str]]


def read_table(root: Path) -> Table:
    """Returns every component that each component may include, directly or transitively."""
    table: Table = {}
    for line_number, line in enumerate((root / TABLE_PATH).read_text().splitlines(), 1):
        component, _, dependencies = line.partition("#")[0].strip().partition(":")
        if not component:
            continue
        allowed = {component}
        for dependency in dependencies.split():
            if dependency not in table:
                sys.exit(f"{TABLE_PATH}:{line_number}: {dependency} is not on an earlier line")
            allowed |= table[dependency]
        if table.setdefault(component, allowed) is not allowed:
            sys.exit(f"{TABLE_PATH}:{line_number}: {component} is listed twice")
    return table


def find_component(table: Table, path: str) -> str | None:
    stem = PurePosixPath(path).with_suffix("")
    return next((str(prefix) for prefix in (stem, *stem.parents) if str(prefix) in table), None)


def read_includes(root: Path, table: Table) -> dict[str, list[str]]:
    """Returns the project headers that each source file includes, without the generated ones."""
    layers = {component.partition("/")[0] for component in table}
    includes = {}
    for layer in sorted(layers):
        for path in sorted((root / layer).rglob("*.[ch]")):
            includes[str(path.relative_to(root))] = [
                header
                for delimiter, header in INCLUDE_PATTERN.findall(path.read_text())
                if delimiter == '"' or header.partition("/")[0] in layers
                if not GENERATED_PATTERN.fullmatch(header)
            ]
    return includes


def find_violations(table: Table, includes: dict[str, list[str]]) -> Iterator[str]:
    for path, headers in includes.items():
        component = find_component(table, path)
        if component is None:
            yield f"{path}: no component of {TABLE_PATH} holds this file"
            continue
        for header in headers:
            if header not in includes:
                yield f"{path}: {header} is not a header's path from the root of the project"
            elif find_component(table, header) not in table[component]:
                yield f"{path}: {component} may not include {header}"
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        yield f"include cycle: {' <- '.join(error.args[1])}"


def main() -> None:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parent.parent
    table = read_table(root)
    violations = list(find_violations(table, read_includes(root, table)))
    if violations:
        sys.exit("\n".join(violations))


if __name__ == "__main__":
    main()
