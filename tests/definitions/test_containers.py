from lsp_server.definitions.containers import find_containers
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.service.snapshots import take_snapshots

POOL = """import os
LIMIT = 1
class Pool:
    size = 1
    @property
    def close(self):
        pass

    def one_line(self): pass
TABLE = [
    1,
]
"""


def list_containers(service, client, line_numbers_by_path):
    context = service.create_context(client, CancellationToken())
    (snapshot,) = take_snapshots(service.workspace, client, context)
    return find_containers(snapshot, line_numbers_by_path, context)


def test_the_innermost_definition_is_named(open_service):
    files = {
        "pool.py": POOL,
        "a.c": "int g(void);\nint\nf(void)\n{\n}\n\n",
        "a.txt": "text",
        "empty.py": "\n",
    }
    lines = {"pool.py": range(1, 13), "a.c": range(1, 7), "a.txt": [1], "empty.py": [1], "missing.py": [1]}
    assert list_containers(*open_service(files), lines) == {
        "pool.py": [None, None, "Pool", "Pool", *["Pool.close"] * 3, "Pool", "Pool.one_line", *["TABLE"] * 3],
        "a.c": [None, "f", "f", "f", "f", None],
        "a.txt": [None],
        "empty.py": [None],
        "missing.py": [None],
    }


def test_a_definition_contains_the_lines_of_later_pages(open_service):
    methods = "".join(f"    def m{number}(self):\n        pass\n    # comment\n" for number in range(1000))
    files = {"a.py": f"class A:\n{methods}    size = 1\nprint()\n"}
    containers = list_containers(*open_service(files), {"a.py": [3, 1201, 1202, 2703, 2704, 3002, 3003]})
    assert containers == {"a.py": ["A.m0", "A", "A.m400", "A.m900", "A", "A", None]}
