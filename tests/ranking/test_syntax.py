"""Which lines of a Rust file are compiled only for tests."""

import pytest

from lsp_server.ranking.syntax import find_rust_tests


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("fn a() {}\n#[cfg(test)]\nmod tests {\n    fn b() {\n    }\n}\nfn c() {}\n", [range(2, 7)]),
        ("#[cfg(all(test, unix))] mod tests {\n}\n", [range(1, 3)]),
        ("mod a {\n    #[tokio::test]\n    #[ignore]\n    async fn b() {\n    }\n}\n", [range(2, 6)]),
        ("#[test]\nfn a() {\n}\n\n#[test]\nfn b() {\n}\n", [range(1, 4), range(5, 8)]),
        ("#[cfg(test)]\nmod tests;\nfn a() {\n}\n", []),
        ("#[cfg(not(test))]\nfn a() {\n}\n", []),
        ("/// #[test]\n/// fn a() {\n/// }\nfn b() {\n}\n", []),
        ("#[test] " + "#[a] " * 5_000, []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_find_rust_tests(source, expected):
    assert find_rust_tests(source.encode()) == expected
