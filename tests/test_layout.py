from collections import Counter
from graphlib import TopologicalSorter

import grimp

from support import ROOT

MOST_MODULES = 14


def test_no_imports_form_a_cycle():
    """Imports inside functions count too. A cycle raises an error that lists its modules."""
    graph = grimp.build_graph("isogloss", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("isogloss.errors") < order.index("isogloss.cli")


def test_no_folder_has_too_many_modules():
    sizes = Counter(path.parent for path in (ROOT / "libs").rglob("*.py"))
    assert sizes
    assert {folder: size for folder, size in sizes.items() if size > MOST_MODULES} == {}
