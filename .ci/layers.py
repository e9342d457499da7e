"""Refuses an import that points up the layers of a crate, or that closes a cycle among the modules of one folder."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

# A layer may import only those before it.
LAYERS = {
    "checker": "base state program model dispatch reduce compare store expand engine verdict conform cluster api "
    "net cli",
    "macros": "syntax parse overflow ir desugar analyse lower emit",
    "eval": "base models task proof sets answers score cli python",
}

# These use their crate as an outside one would, through the names that `lib.rs` exports.
PUBLIC_ONLY = {"net"}

COMMENT_OR_STRING = re.compile(r'//.*|\br(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|\'\\?.\'')
TEST_MODULE = re.compile(r"^#\[cfg\(test\)\]\nmod \w+ \{[\s\S]*?^\}", re.MULTILINE)
PATH = re.compile(r"(?<![\w:])(?:crate|super)(?:::(?:\w+|\*|\{[^;]*\}(?=;)))+")
EXPORTED_MACRO = re.compile(r"^#\[macro_export\][\s\S]*?^\}", re.MULTILINE)


def expand(path: str) -> Iterator[list[str]]:
    """The paths in an import such as `a::{b, c::{d, e}}`, each as its segments."""
    prefixes: list[list[str]] = [[]]
    for names, end in re.findall(r"([^{},]*)([{},]|$)", path):
        segments = prefixes[-1] + re.findall(r"\w+|\*", names.split(" as ")[0])
        if end == "{":
            prefixes.append(segments)
        elif names.strip():
            yield segments
        if end == "}":
            prefixes.pop()


def imports(source: str, module: Module) -> Iterator[Module]:
    """Everything in the same crate that a module names. Tests and exported macros use the crate from outside."""
    code = EXPORTED_MACRO.sub("", TEST_MODULE.sub("", COMMENT_OR_STRING.sub("", source)))
    for path in PATH.findall(code):
        for segments in expand(path):
            ups = segments.count("super")
            yield (*module[:-ups], *segments[ups:]) if ups else tuple(segments[1:])


def problems(root: Path, layers: list[str]) -> Iterator[str]:
    files = {path.relative_to(root).with_suffix("").parts: path for path in sorted(root.rglob("*.rs"))}
    modules = {parts[:-1] if parts[-1] == "mod" else parts: path for parts, path in files.items()}
    siblings: dict[Module, set[Module]] = {}
    for module, path in modules.items():
        if "tests" in module or module in [("lib",), ("main",)]:
            continue
        if module[0] not in layers:
            yield f"{path} is in no layer"
            continue
        for target in imports(path.read_text(encoding="utf-8"), module):
            if module[0] in PUBLIC_ONLY and target[0] != module[0]:
                if target[0] in [*layers, "__private"]:
                    yield f"{path} imports crate::{'::'.join(target)}, which is not public"
            elif target[0] not in layers[: layers.index(module[0]) + 1]:
                yield f"{path} imports crate::{'::'.join(target)}, which is not in its layer or one before it"
            fork = next((i + 1 for i, (a, b) in enumerate(zip(module, target, strict=False)) if a != b), 0)
            if fork and target[:fork] in modules:
                siblings.setdefault(module[:fork], set()).add(target[:fork])
    try:
        graphlib.TopologicalSorter(siblings).prepare()
    except graphlib.CycleError as cycle:
        yield f"{root} has a cycle: " + " <- ".join("::".join(module) for module in cycle.args[1])


if __name__ == "__main__":
    found = [problem for crate, layers in LAYERS.items() for problem in problems(Path(crate, "src"), layers.split())]
    sys.exit("\n".join(found) or None)
