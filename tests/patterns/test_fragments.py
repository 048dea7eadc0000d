"""Which fragments a pattern gives. `searcher/test_differential.py` checks that they drop no match."""

import pytest

from lsp_server.patterns.fragments import convert_to_literal, extract_fragments
from lsp_server.patterns.parse import parse_regex


@pytest.mark.parametrize(
    ("pattern", "expected", "reach"),
    [
        ("copy_(to|from)_user", [b"copy_to_user", b"copy_from_user"], 14),
        ("x(|y)z(1|2)", [b"xz1", b"xz2", b"xyz1", b"xyz2"], 4),
        ("(a|b|c)(d|e|f)_suffix", [b"_suffix"], 9),
        ("(one|t+wo)_suffix", [b"_suffix"], float("inf")),
    ],
)
def test_a_small_choice_is_multiplied_out_with_the_text_around_it(pattern, expected, reach):
    node = parse_regex(pattern, ignore_case=False, multiline=False, namespace=0).node
    found = extract_fragments(node, ascii_text=True)
    assert [convert_to_literal(fragment)[0] for fragment in found.fragments] == expected
    assert found.reach >= reach
