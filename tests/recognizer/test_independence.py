import ast
from pathlib import Path

import recognizer

FORBIDDEN_PACKAGES = {"game", "assets", "trained_models", "pygame", "pykinect2"}


def iter_imported_packages(path):
    """Yield the top-level package of every import in the file, including imports inside functions."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield (node.module or "").partition(".")[0]


def test_recognizer_imports_no_game_or_device_package():
    source_paths = Path(recognizer.__file__).parent.rglob("*.py")
    imports = {(path.name, package) for path in source_paths for package in iter_imported_packages(path)}
    assert ("jit.py", "numba") in imports
    assert {(file_name, package) for file_name, package in imports if package in FORBIDDEN_PACKAGES} == set()
