from lsp_server.definitions.limits import RANKING_LIMITS
from lsp_server.definitions.lookup import find_definitions
from lsp_server.protocol.cancellation import CancellationToken
from lsp_server.protocol.symbols import SymbolParams
from lsp_server.scope.priority import Priority
from lsp_server.scope.scope import Scope
from lsp_server.service.documents import Document
from lsp_server.service.snapshots import take_snapshots
from lsp_server.symbols.matching import NameQuery


def find_for_ranking(service, client, name):
    context = service.create_context(client, CancellationToken(), 60)
    (snapshot,) = take_snapshots(service.workspace, client, context)
    symbols = find_definitions(NameQuery(name), RANKING_LIMITS, Scope(snapshot), Priority(snapshot), context)
    return [f"{symbol.name}@{symbol.path}" for symbol in symbols]


def test_a_name_is_found_in_any_case_style(open_service, root):
    service, client = open_service(
        {
            "a.py": "MAX_COLUMNS = 1\ndef _max_columns(): pass\ndef max_columns_of(): pass\n",
            "b.go": "package b\nfunc MaxColumns() {}\n",
            "c.rb": "def is_empty?; end\n",
            "d.py": "",
        }
    )
    client.set_document(str(root / "d.py"), Document("def max_columns(): pass"))
    expected = {"MAX_COLUMNS@a.py", "_max_columns@a.py", "MaxColumns@b.go", "max_columns@d.py"}
    for name in ("max columns", "max-columns", "maxcolumns", "maxColumns"):
        assert set(find_for_ranking(service, client, name)) == expected
    assert find_for_ranking(service, client, "max_columns")[:2] == ["max_columns@d.py", "MAX_COLUMNS@a.py"]
    assert find_for_ranking(service, client, "is empty") == ["is_empty?@c.rb"]


def test_definitions_are_found_among_more_callers_than_are_parsed(open_service):
    callers = {f"a{number}.py": "connect()\n" for number in range(2 * RANKING_LIMITS.max_parse_files)}
    definers = {f"z{number}.py": "def connect(): pass\n" for number in range(6)}
    definers |= {"zz.js": "class A {\n  connect() {}\n}\n"}
    assert find_for_ranking(*open_service(callers | definers), "connect") == [
        f"connect@{path}" for path in definers
    ]


def test_a_shorter_result_is_a_prefix_of_a_longer_one(open_service):
    files = {
        f"{index}.py": "".join(f"item_{index}_{n} = 1\n" for n in range(index * 9)) for index in range(12)
    }
    service, client = open_service(files)
    results = [
        service.navigation.find_symbols(client, SymbolParams("item", count), CancellationToken())
        for count in (10, 200, 593, 594, 5000)
    ]
    assert [(len(each.definitions), each.truncated) for each in results] == [
        *((10, True), (200, True), (593, True), (594, False), (594, False))
    ]
    assert all(each.definitions == results[-1].definitions[: len(each.definitions)] for each in results)


def test_paths_limit_the_lookup(open_service, root):
    service, client = open_service(dict.fromkeys(["a/x.py", "b/x.py"], "def run(): pass"))
    params = SymbolParams("run", paths=((root / "b").as_uri(),))
    result = service.navigation.find_symbols(client, params, CancellationToken())
    assert [definition.file for definition in result.definitions] == ["b/x.py"]
