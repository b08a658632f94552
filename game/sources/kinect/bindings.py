"""Loader for the unmodified pykinect2 0.1.0, which fails to import on 64-bit Python 3."""

import ast
from importlib.metadata import distribution
from pathlib import Path
from types import ModuleType

BINDINGS_FILE = "pykinect2/PyKinectV2.py"


def load_bindings() -> ModuleType:
    """Load the COM interfaces of pykinect2, skipping its outdated import-time checks.

    The package's `PyKinectRuntime` wrapper is not used: it provides no timestamps, and its thread can die.

    Raises:
        importlib.metadata.PackageNotFoundError: If pykinect2 is not installed.
    """
    path = Path(str(distribution("pykinect2").locate_file(BINDINGS_FILE)))
    tree = ast.parse(path.read_text(encoding="latin-1"), path)
    tree.body = [statement for statement in tree.body if not _is_outdated_check(statement)]
    module = ModuleType("PyKinectV2")
    exec(compile(tree, path, "exec"), vars(module))
    return module


def _is_outdated_check(statement: ast.stmt) -> bool:
    """Match the assertions of 32-bit structure sizes, and the check for one exact comtypes version."""
    match statement:
        case ast.Assert():
            return True
        case ast.ImportFrom(names=[ast.alias(name)]) | ast.Expr(ast.Call(ast.Name(name))):
            return name == "_check_version"
    return False
