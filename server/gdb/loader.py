"""profscope's region profiler for GDB: `source` this file, then try `help profile`."""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType


def install_profscope(program: str, sources: dict[str, str]) -> None:
    """Imports the modules in `sources` as one package, out of the way of other GDB scripts."""
    package = "profscope_gdb"

    class Embedded(MetaPathFinder, Loader):
        def find_spec(
            self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
        ) -> ModuleSpec | None:
            if name.partition(".")[0] != package:
                return None
            return ModuleSpec(name, self, is_package=name == package)

        def exec_module(self, module: ModuleType) -> None:
            source = sources[module.__name__.partition(".")[2] or "__init__"]
            exec(compile(source, module.__name__, "exec"), module.__dict__)

    if package not in sys.modules:
        sys.meta_path.append(Embedded())
        importlib.import_module(f"{package}.commands").register(program)
