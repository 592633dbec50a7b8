"""Reads the package's source for the tests of its layers and names."""

import ast
import graphlib
from collections import defaultdict
from pathlib import Path

# A package may import those on the lines above its own.
LAYERS = [
    ["generated"],
    ["base"],
    ["fs"],
    ["config"],
    ["workspace"],
    ["cob"],
    ["ir"],
    ["bos", "asm"],
    ["compiler", "formatter"],
    ["decompiler"],
    ["loader"],
    ["editing"],
    ["game"],
    ["project", "vm"],
    ["lint", "lua"],
    ["sim"],
    ["check", "viewer", "transpiler", "scaffold"],
    ["api", "lsp", "testing"],
    ["cli", "__init__"],
    ["__main__"],
]
LEVELS = {name: level for level, names in enumerate(LAYERS) for name in names}


def modules(root):
    """Returns the syntax tree of each handwritten module, by its dotted name below `cobkit`."""
    package = Path(root, "cobkit")
    return {
        ".".join(path.relative_to(package).with_suffix("").parts): ast.parse(path.read_text(encoding="utf-8"))
        for path in sorted(package.rglob("*.py"))
    }


def imports(tree, known):
    """Yields each module of cobkit that a tree imports: at the top, in a function, or for the type checker."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            if name.startswith("cobkit.") and name != "cobkit.__version__":
                name = name.removeprefix("cobkit.")
                yield name if name in known else name.rpartition(".")[0] or name


def package_of(module):
    return module.partition(".")[0]


def upward_imports(trees):
    return sorted(
        {
            f"{name} imports {imported}"
            for name, tree in trees.items()
            for imported in imports(tree, trees)
            if package_of(imported) != package_of(name) and LEVELS[package_of(imported)] >= LEVELS[package_of(name)]
        }
    )


def circle_within(package, trees):
    """Returns modules of a package that import each other in a circle, or an empty list."""
    graph = {name: set(imports(tree, trees)) - {name} for name, tree in trees.items() if package_of(name) == package}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


def repeated_classes(trees):
    homes = defaultdict(list)
    for name, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(name)
    return {name: found for name, found in homes.items() if len(found) > 1}


def public_definitions(node, name):
    """Yields a module and its public classes, functions and methods, each with its dotted name."""
    yield name, node
    for child in node.body:
        if isinstance(child, ast.ClassDef) and not child.name.startswith("_"):
            yield from public_definitions(child, f"{name}.{child.name}")
        elif isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef) and not child.name.startswith("_"):
            if not any(ast.unparse(mark).endswith(("overload", ".setter")) for mark in child.decorator_list):
                yield f"{name}.{child.name}", child


def undocumented(trees):
    """Returns the public names with no docstring. A method that overrides one of cobkit's has that one's."""
    classes = {node.name: node for tree in trees.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}

    def inherits(class_name, method):
        bases = [classes[base] for base in map(base_name, classes[class_name].bases) if base in classes]
        return any(
            method in [getattr(child, "name", "") for child in base.body] or inherits(base.name, method)
            for base in bases
        )

    missing = []
    for module, tree in trees.items():
        for name, node in public_definitions(tree, module):
            owner = name.rpartition(".")[0].rpartition(".")[2]
            if not ast.get_docstring(node) and not (owner in classes and inherits(owner, node.name)):
                missing.append(name)
    return missing


def base_name(base):
    return ast.unparse(base).partition("[")[0].rpartition(".")[2]
