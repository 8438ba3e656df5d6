"""Digests of data and of code, which decide whether a stored result still stands."""

import ast
import sys
import sysconfig
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from ernbench.harness.machine import versions
from ernbench.records import digest
from ernbench.support import file_digest

OURS = ("ernbench", "ernbench_baselines")
_SCORING = ("ernbench.harness.tuning", "ernbench.harness.accuracy")
_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


@cache
def _source(module: str) -> Path | None:
    """A module's file, found without running it."""
    top, *parts = module.split(".")
    try:
        spec = find_spec(top)
    except ValueError:
        return None
    for part in parts:
        folders = spec and spec.submodule_search_locations
        spec = PathFinder.find_spec(part, list(folders)) if folders else None
    return Path(spec.origin) if spec and spec.origin and spec.has_location else None


@cache
def _tree(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes() if path.suffix == ".py" else b"")


@cache
def _code_of(path: Path) -> str:
    """A digest that comments and layout do not change."""
    return digest(ast.unparse(_tree(path))) if path.suffix == ".py" else file_digest(path)


@cache
def _imports(module: str, path: Path) -> list[str]:
    """Every name that the file imports, also inside functions, and their packages."""
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    names = [package] if package else []
    for node in ast.walk(_tree(path)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return names


def sources(module: str) -> dict[str, Path]:
    """The files on which a method's scores depend: its own package's, ernbench's, and any that
    are not installed libraries, as far as they are imported."""
    packages = *OURS, module.split(".")[0]
    found: dict[str, Path] = {}
    todo = [module, *_SCORING]
    while todo:
        name = todo.pop()
        top = name.split(".")[0]
        if name in found or top in sys.stdlib_module_names:
            continue
        path = _source(name)
        if path and (top in packages or not is_installed(path)):
            found[name] = path
            todo += _imports(name, path)
    return found


def is_installed(path: Path) -> bool:
    return "site-packages" in path.parts or any(map(path.is_relative_to, _LIBRARIES))


@cache
def code_digest(module: str) -> str:
    return digest({name: _code_of(path) for name, path in sources(module).items()})


@cache
def libraries(module: str) -> dict[str, str]:
    """The versions of the numerical libraries that a method's code imports."""
    tops = set()
    for name, path in sources(module).items():
        tops |= {imported.split(".")[0] for imported in _imports(name, path)}
    return {
        name: version
        for name, version in versions().items()
        if name.replace("scikit-learn", "sklearn") in tops - set(OURS)
    }


@cache
def local_modules(module: str) -> dict[str, str]:
    """The source files that another machine will not have, by their path within a package."""
    return {
        _within_its_package(name, path): str(path)
        for name, path in sources(module).items()
        if name.split(".")[0] not in OURS and not is_installed(path)
    }


def _within_its_package(module: str, path: Path) -> str:
    depth = module.count(".") + (2 if path.name == "__init__.py" else 1)
    return "/".join(path.parts[-depth:])
