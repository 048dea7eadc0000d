"""The language table as front ends show it. It loads neither the service nor a parser."""

from collections.abc import Sequence

from lsp_server.symbols.languages import LANGUAGES, Language, find_languages, select_parsed_languages


def list_file_types() -> dict[str, list[str]]:
    """Map each name and alias that `lang:` accepts to the globs of its file names, both sorted."""
    names = sorted({name for language in LANGUAGES for name in (language.name, *language.aliases)})
    return {name: _list_globs(find_languages(name)) for name in names}


def is_known_file_type(name: str) -> bool:
    """Whether `name` is the name, an alias or a suffix of a language."""
    return bool(find_languages(name))


def build_document_selector(names: Sequence[str]) -> list[dict[str, str]]:
    """Build the LSP document selector for the files of the named languages that have a grammar."""
    languages = select_parsed_languages(names)
    # A script without a suffix is known only by the client's language identifier.
    identifiers = {each for language in languages for each in (language.name, *language.aliases)}
    exclusive = {each for each in identifiers if set(find_languages(each)) <= set(languages)}
    return [
        *({"language": identifier} for identifier in sorted(exclusive)),
        *({"pattern": f"**/{glob}"} for glob in _list_globs(languages)),
    ]


def _list_globs(languages: list[Language]) -> list[str]:
    globs: set[str] = set()
    for language in languages:
        globs.update("*" + suffix for suffix in language.suffixes)
        globs.update(language.filenames, (filename.removesuffix(".*") for filename in language.filenames))
    return sorted(globs)
