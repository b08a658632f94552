"""Runs the Python examples in the docs exactly as written."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def run_example(page, index, namespace=None):
    """Execute the example at `index` on `page` in `namespace`, and return the namespace."""
    namespace = {} if namespace is None else namespace
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
    exec(examples[index], namespace)
    return namespace
