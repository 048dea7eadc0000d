"""Finds comments, strings and interpolations in a syntax tree, for the languages that have no lexer."""

from functools import cache

from tree_sitter import Query, QueryCursor

from lsp_server.symbols.languages import Grammar
from lsp_server.symbols.lexer import SyntaxClass, Transition
from lsp_server.symbols.trees.parser import TextParser, load_language

# By query file name, so that a dialect also gets the patterns of its base language.
_QUERIES = frozendict(
    javascript="""
        [(comment) (html_comment) (hash_bang_line)] @comment
        [(string) (template_string) (regex)] @string
        (template_substitution) @code""",
    typescript="(template_literal_type) @string (template_type) @code",
    php="""
        (comment) @comment
        [(string) (encapsed_string) (heredoc) (nowdoc) (shell_command_expression) (text)] @string
        [(variable_name) (dynamic_variable_name) (member_access_expression) (member_call_expression)
         (nullsafe_member_access_expression) (nullsafe_member_call_expression) (subscript_expression)
         (function_call_expression) (scoped_call_expression)] @code""",
    ruby="""
        [(comment) (uninterpreted)] @comment
        [(string) (character) (heredoc_body) (regex) (subshell) (string_array) (delimited_symbol)] @string
        (interpolation) @code""",
    shell="""
        (comment) @comment
        [(string) (raw_string) (ansi_c_string) (heredoc_body)] @string
        [(expansion) (simple_expansion) (command_substitution) (arithmetic_expansion)] @code""",
)
_CLASSES: tuple[SyntaxClass, ...] = ("code", "comment", "string")


def parse_transitions(text: bytes, grammar: Grammar) -> list[Transition]:
    """Return the changes of class in order of offset. Raises TimeoutError."""
    root, grammar = TextParser(text).parse_best(grammar)
    captures = QueryCursor(_load_query(grammar)).captures(root)
    spans = [(*node.byte_range, name) for name in _CLASSES for node in captures.get(name, ())]
    spans.sort(key=lambda span: (span[0], -span[1]))
    transitions: list[Transition] = []
    # The end and class of each enclosing span, outermost first.
    enclosing: list[Transition] = [(len(text) + 1, "code")]
    for start, end, syntax_class in [*spans, (len(text), len(text), _CLASSES[0])]:
        while enclosing[-1][0] <= start:
            transitions.append((enclosing.pop()[0], enclosing[-1][1]))
        transitions.append((start, syntax_class))
        enclosing.append((end, syntax_class))
    return transitions


@cache
def _load_query(grammar: Grammar) -> Query:
    language = load_language(grammar)
    jsx_text = "(jsx_text) @string" if language.id_for_node_kind("jsx_text", True) else ""
    return Query(language, "\n".join([jsx_text, *(_QUERIES[name] for name in grammar.queries)]))
