"""Users' globs, and the cost of hostile ones. tests/search compares ignore rules with git."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsp_server.files.globs import Globs
from lsp_server.files.rules import RuleList
from lsp_server.protocol.errors import InvalidParamsError
from lsp_server.service.params import parse_search_params
from tests.trees import write_files
from tests.workspace.driver import MARK

# Globs, paths that they cover, and paths that they do not.
CASES = [
    (["*.ts,*.tsx"], ["a.ts", "d/a.tsx"], ["a.js"]),
    (["*.ts, src/**"], ["a.ts", "src/a"], ["src"]),
    (["a,b.txt"], ["a,b.txt", "a", "b.txt"], ["b"]),
    (["a,b.{c,h}"], ["a,b.h", "b.c"], ["b"]),
    (["*.{c,h},*.{py,pyi}"], ["a.h", "a.pyi"], ["a.rs"]),
    ([r"a\,b"], ["a,b"], ["a"]),
    (["[/x]"], ["x"], ["d/x"]),
    (["[,x]y"], [",y", "xy"], ["y"]),
    (["{a,b{1,2}}.c"], ["a.c", "b2.c"], ["b.c"]),
    (["*.{ts}"], ["a.ts", "a.{ts}"], ["a.t"]),
    (["{{name}}/*"], ["{{name}}/a"], ["other/a"]),
    (["./src", "#x"], ["src/a", "d/#x"], ["d/src/a"]),
    (["src", "!*.md"], ["src/a.c"], ["src/a.md"]),
    (["*.c", "!x/**"], ["a.c"], ["x/a.c"]),
    (["**/gen/**"], ["gen/a", "d/gen/e/a"], ["gen", "d/gen"]),
    (["caf?"], ["café", "cafe\u0301"], ["caf"]),
    (["re\u0301sume\u0301/*"], ["résumé/a"], ["resume/a"]),
    ([".*"], [".hidden/a"], ["../other/a"]),
]


@pytest.mark.parametrize(("globs", "covered", "uncovered"), CASES, ids=[" ".join(case[0]) for case in CASES])
def test_coverage(globs, covered, uncovered):
    assert list(filter(Globs(globs).covers, covered + uncovered)) == covered


def test_ignoring_case():
    assert Globs(["*.É", "SRC/"], ignore_case=True).mark_covered(["a.é", "Src/a", "a.e"]) == [
        True,
        True,
        False,
    ]


globs = st.lists(st.sampled_from(["a", "B", "é", ".", "*", "**", "?", "/", "[ab]"]), min_size=1).map("".join)
paths = st.lists(st.text("aAbBé.", min_size=1, max_size=3), min_size=1, max_size=3).map("/".join)


@given(st.lists(st.tuples(st.sampled_from(["", "!"]), globs).map("".join)), st.lists(paths), st.booleans())
def test_the_name_prefilter_changes_no_result(lines, file_paths, ignore_case):
    compiled = Globs(lines, ignore_case=ignore_case)
    for batch in (file_paths, *([path] for path in file_paths)):
        assert compiled.mark_covered(batch) == list(map(compiled.covers, batch))


@pytest.mark.parametrize(
    ("glob", "reason"),
    [
        ("[abc", "unclosed `[`"),
        ("*.{c,h", "unclosed `{`"),
        ("a\\", "trailing backslash"),
        ("[z-a]", "reversed range"),
        ("[[:nothing:]]", "unknown character class"),
        pytest.param("[" * 20_000, "unclosed `[`", id="20,000 brackets"),
        pytest.param("{a,b}" * 20, "more than 10,000 globs", id="20 pairs of braces"),
        pytest.param("{a,b}" * 13 + "x" * 1000, "1,000,000 characters", id="8,192 long globs"),
        pytest.param("{" * 20_000 + "}" * 20_000, "more than 10,000 globs", id="nested braces"),
    ],
)
@pytest.mark.parametrize("field", ["include", "excludeAnyCase"])
def test_a_malformed_or_oversized_glob_is_refused(field, glob, reason):
    with pytest.raises(InvalidParamsError) as refusal:
        parse_search_params({"pattern": "a", field: [glob]})
    message = str(refusal.value)
    assert (f"`{field}`" in message, reason in message, len(message) < 200) == (True, True, True)


@pytest.mark.timeout(60)
def test_wildcards_do_not_backtrack_exponentially():
    assert not Globs(["**/d/**/d/**/d/**/d/**/[x]"]).covers("d/" * 500 + "a")
    assert Globs(["**/d/**/d/**/d/**/d/**/[x]"]).covers("d/" * 500 + "x")
    assert not Globs(["*a" * 40 + "[b]"]).covers("a" * 250)
    assert not RuleList(["[" * 200_000, "[[:" * 100_000], "test")


@pytest.mark.timeout(60)
def test_a_path_meets_few_of_many_rules(start_service, root):
    rules = "".join(f"gen{number}/**\n" for number in range(20_000))
    files = {f"{name}/{number}": MARK for name in ("gen7", "src") for number in range(1000)}
    driver = start_service(write_files(root, {".gitignore": rules} | files))
    result = driver.search()
    assert (result["files"], result["timedOut"]) == (sorted(f"src/{number}" for number in range(1000)), False)


@pytest.mark.timeout(60)
def test_slow_globs_keep_the_deadline(start_service, root):
    driver = start_service(write_files(root, {f"{number:0200}": MARK for number in range(3000)}))
    # No literal rules any of these out, and testing every pair takes minutes.
    slow_globs = [f"*[{number}][x]" for number in range(9000)]
    assert driver.search(include=slow_globs, timeoutMs=100)["timedOut"]
