"""Escaping a whole batch of lines equals escaping each line."""

from lsp_server.cli.terminal import encode_escaped_lines, escape_control_characters


def test_every_character_is_escaped_as_in_a_single_line():
    for character in map(chr, [*range(10), *range(11, 0x3000)]):
        expected = f"é…{escape_control_characters(character)}\nb\n"
        assert encode_escaped_lines(f"é…{character}\nb\n") == expected.encode()
