"""Fails if the modules of src/ import each other in a circle, or import through the crate's root.

A name that a mod.rs only re-exports is followed to the file that defines it. In each folder, the
files and subfolders must then be in an order in which each uses only earlier ones. Tests may use
anything. Pass folders, such as src/tagger, to see only the faults inside them.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]

SOURCE = Path(__file__).resolve().parent.parent / "src"
COMMENT_OR_STRING = re.compile(
    r"""'(?:\\.|[^'\\])'|//[^\n]*|r(#+)".*?"\1|"(?:\\.|[^"\\])*\"""", re.DOTALL
)
TESTS = re.compile(r"#\[cfg\(test\)\]\s*(?:pub\S* )?mod \w+ \{.*", re.DOTALL)
USE = re.compile(r"(pub(?:\([^)]*\))? )?\buse ([^;]+);")
PATH = re.compile(r"(?<![\w:])[a-z_]\w*(?:::\w+)+")


def module_of(file: Path) -> Module:
    """The path of the module that a file holds."""
    parts = file.relative_to(SOURCE).with_suffix("").parts
    return parts[:-1] if parts[-1] in ("mod", "lib") else parts


def imported_paths(tree: str) -> Iterator[tuple[str, Module]]:
    """Each name that a `use` declaration brings in, with its path as written."""
    prefixes: list[list[str]] = [[]]
    for text, delimiter in re.findall(r"([^{},]*)([{},]|$)", tree):
        path, _, alias = text.strip().partition(" as ")
        segments = prefixes[-1] + [name for name in path.split("::") if name not in ("", "self")]
        if delimiter == "{":
            prefixes.append(segments)
        elif path:
            yield alias or segments[-1], tuple(segments)
        if delimiter == "}":
            prefixes.pop()


class Crate:
    """The modules of the crate, with the paths that each imports."""

    def __init__(self) -> None:
        self.uses: dict[Module, list[Module]] = {}
        self.exports: dict[Module, Module] = {}
        for file in sorted(SOURCE.rglob("*.rs")):
            module = module_of(file)
            if "tests" not in module and module != ("main",):
                self.read(module, TESTS.sub("", COMMENT_OR_STRING.sub("", file.read_text())))

    def read(self, module: Module, code: str) -> None:
        self.uses[module] = [tuple(path.split("::")) for path in PATH.findall(USE.sub("", code))]
        for visibility, tree in USE.findall(code):
            for name, path in imported_paths(tree):
                self.exports[(*module, name)] = path
                if not visibility:
                    self.uses[module].append(path)

    def absolute(self, module: Module, path: Module) -> Module | None:
        """The path from the crate's root, or None for a name of another crate."""
        if path[0] == "crate":
            return path[1:]
        if path[0] != "super" and (*module, path[0]) not in self.uses:
            return None
        levels = path.count("super")
        return module[: len(module) - levels] + path[levels:]

    def owner(self, path: Module) -> Module:
        """The module that defines the item at an absolute path."""
        length = max(end for end in range(len(path) + 1) if path[:end] in self.uses)
        export = self.exports.get(path[: length + 1]) if length < len(path) else None
        target = export and self.absolute(path[:length], export)
        return self.owner(target) if target else path[:length]

    def faults(self) -> Iterator[tuple[Module, str]]:
        """Each fault, with the folder that it is in."""
        graphs: dict[Module, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for module, paths in self.uses.items():
            for path in filter(None, (self.absolute(module, path) for path in paths)):
                if module and path[:1] not in self.uses:
                    yield module, f"`{path[0]}` is imported through the crate's root"
                owner = self.owner(path)
                if owner != module:
                    ends = [(*end, "mod.rs") for end in (module, owner)]
                    depth = next(i for i, (a, b) in enumerate(zip(*ends, strict=False)) if a != b)
                    graphs[module[:depth]][ends[0][depth]].add(ends[1][depth])
        for folder, graph in graphs.items():
            yield from (
                (folder, "import circle: " + " -> ".join(names)) for names in circles(graph)
            )


def circles(graph: dict[str, set[str]]) -> Iterator[list[str]]:
    """Circles of imports. One import of each is removed before the next is looked for."""
    while True:
        try:
            graphlib.TopologicalSorter({name: sorted(graph[name]) for name in graph}).prepare()
            return
        except graphlib.CycleError as error:
            names = error.args[1][::-1]
            graph[names[0]].remove(names[1])
            yield names


def main() -> None:
    faults = [f"{'/'.join(('src', *place))}: {fault}" for place, fault in Crate().faults()]
    faults = [fault for fault in faults if fault.startswith(tuple(sys.argv[1:]) or "")]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
