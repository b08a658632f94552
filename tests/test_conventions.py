"""The naming and documentation conventions in docs/architecture.md."""

import ast
from collections import Counter
from functools import cache

from game.sources.sensors import list_sensors
from game.sports import list_sport_names
from tests.doc_examples import ROOT

SOURCE_DIRECTORIES = ("game", "recognizer", "trained_models")
ALL_DIRECTORIES = (*SOURCE_DIRECTORIES, "benchmarks", "docs", "tests")
PYTHON_NAMES = {"main", "close", "write", "tick"}  # the last two implement a file and a pygame clock
LIBRARY_OVERRIDE_NAMES = {"invoke", "reduce", "rebuild"}  # methods of Typer's group and numba's cache
RELEASED_FUNCTIONS = {
    "game/testing.py": {"load", "puppet", "play", "actions", "interactions"},
    "recognizer/jit.py": {"kernel"},
    "recognizer/methods.py": {"train"},
    "recognizer/pipeline.py": {"detect", "step"},
    "recognizer/rules.py": {"plus"},
}
RELEASED_PROTOCOL_METHODS = {"Model": {"stream", "save"}, "Sensor": {"poll"}, "Sport": {"update", "statistics"}}
NOUN_DECORATORS = ("property", "setter", "fixture")


@cache
def parse_modules(directories):
    paths = (path for directory in directories for path in sorted((ROOT / directory).rglob("*.py")))
    return {path.relative_to(ROOT).as_posix(): ast.parse(path.read_text("utf-8")) for path in paths}


def find_nodes(node_type, directories=ALL_DIRECTORIES):
    modules = parse_modules(directories).items()
    return [(path, node) for path, module in modules for node in ast.walk(module) if isinstance(node, node_type)]


def test_one_word_functions_are_properties_released_names_or_python_conventions():
    allowed = PYTHON_NAMES.union(LIBRARY_OVERRIDE_NAMES, *RELEASED_PROTOCOL_METHODS.values())
    assert [
        f"{path}: {node.name}"
        for path, node in find_nodes(ast.FunctionDef)
        if "_" not in node.name.strip("_")
        and not node.name.startswith("__")
        and node.name not in allowed | RELEASED_FUNCTIONS.get(path, set())
        and not any(word in ast.unparse(decorator) for decorator in node.decorator_list for word in NOUN_DECORATORS)
    ] == []


def test_class_names_are_unique():
    counts = Counter(node.name for _, node in find_nodes(ast.ClassDef))
    assert [name for name, count in counts.items() if count > 1] == []


def test_public_functions_and_classes_have_docstrings():
    assert [
        f"{path}: {node.name}"
        for path, module in parse_modules(SOURCE_DIRECTORIES).items()
        for node in module.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name[0] != "_" and not ast.get_docstring(node)
    ] == []


def test_sport_and_sensor_names_are_literals_only_in_their_own_packages():
    names = {*list_sport_names(), *(sensor.name for sensor in list_sensors())}
    assert [
        f"{path}: {node.value}"
        for path, node in find_nodes(ast.Constant, ("game",))
        if node.value in names and f"/{node.value.replace('-', '_')}/" not in path
    ] == []
