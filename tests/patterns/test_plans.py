"""A regex in, its printed plan out."""

import pytest

from lsp_server.patterns.nodes import wrap_whole_word
from lsp_server.patterns.parse import parse_regex
from lsp_server.patterns.plan import build_plan, describe_plan

PLANS = {
    "needle": "'needle'",
    r"\bneedle$": "'needle'",
    "one.*two": "'one' AND 'two'",
    "one|two": "'one' OR 'two'",
    "one|.": "everything",
    "gr[ae]y": "'gray' OR 'grey'",
    "colou?r": "'color' OR 'colour'",
    "(get|set)_name": "'get_name' OR 'set_name'",
    "ab+c": "'ab' AND 'bc'",
    "(ab){2}c": "'ababc'",
    "(abc)*": "everything",
    r"\w+_lock\(": "'_lock('",
    "one(?!two)": "'one'",
    "one(?=.*two)": "'two' AND 'one'",
    r"(abc)\1": "'abc'",
    "port[[:alpha:]]80": "'port' AND '80'",
}


@pytest.mark.parametrize(("pattern", "plan"), PLANS.items())
def test_plan(pattern, plan):
    assert describe_plan(build_plan([parse_regex(pattern, ignore_case=False).node])) == plan


@pytest.mark.parametrize(
    ("pattern", "plan"),
    [("one", "word 'one'"), ("one|tw+o", "word 'one' OR ('tw' AND 'wo')"), ("", "everything")],
)
def test_plan_of_a_whole_word(pattern, plan):
    assert describe_plan(build_plan([wrap_whole_word(parse_regex(pattern, ignore_case=False).node)])) == plan
