import ast
import subprocess
import sys

from support import ROOT

LAYERS = ["model", "inference", "validation", "evidence", "files", "methods", "report", "api", "workbench", "cli"]


def test_imports_point_down():
    upward = []
    for path in (ROOT / "synthbn").glob("*/**/*.py"):
        layer = LAYERS.index(path.relative_to(ROOT / "synthbn").parts[0])
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            module = node.module if isinstance(node, ast.ImportFrom) else ""
            if module.startswith("synthbn.") and LAYERS.index(module.split(".")[1]) > layer:
                upward.append(f"{path.name} imports {module}")
    assert not upward


def test_the_command_line_starts_without_heavy_libraries():
    code = "import sys, synthbn.cli; print(*{'numpy', 'pandas', 'pydantic', 'scipy', 'matplotlib'} & set(sys.modules))"
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip()
