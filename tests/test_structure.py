"""What import-linter cannot say about the layout."""

import ast
import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
LIBRARY = re.compile(r"\b(torch|numpy|einops|jaxtyping|beartype|pytest|mock|unittest|typed_nn)\b")


def test_no_folder_holds_more_than_45_python_files():
    folders = Counter(
        path.parent for top in ("typed_nn", "mypy_plugin") for path in (ROOT / top).rglob("*.py")
    )
    assert max(folders.values()) <= 45, folders.most_common(1)


def test_the_evaluator_names_no_library():
    files = list((ROOT / "typed_nn" / "checker" / "evaluator").rglob("*.py"))
    assert files
    for path in files:
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        strings = [
            str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings
        ]
        assert not list(filter(LIBRARY.search, strings)), path
