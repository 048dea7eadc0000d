"""The language table: the file names of each language, and the grammar that parses it.

`lang:`, the command line's `-t` and symbol extraction share it. To give a language symbols, add a grammar to
its row and a query file to `queries/`. This module imports no parser, so a filter costs nothing at start-up.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Grammar(NamedTuple):
    """The location of a language's parser and queries."""

    module: str
    queries: tuple[str, ...]
    """Files in `queries/`, without the suffix. A dialect lists its own, then its base language's."""
    function: str = "language"
    is_preprocessed: bool = False
    """Written for the C preprocessor, so reduced by `c_family.outline` before it is parsed."""
    superset: Grammar | None = None
    """Parses the files in which this grammar finds errors."""

    @property
    def name(self) -> str:
        return self.queries[0]


class Language(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    """An alias may be shared, or be another row's name: it then selects all of those rows."""
    suffixes: tuple[str, ...]
    """In lower case, each with its dot."""
    filenames: tuple[str, ...]
    """`Name.*` matches `Name` followed by any suffix that belongs to no language."""
    grammar: Grammar | None
    """None for a language that only filters know."""


def detect_language(path: str) -> Language | None:
    """Detect the language from the file name in `path`, which has forward slashes."""
    filename = path[path.rfind("/") + 1 :]
    return (
        _BY_FILENAME.get(filename)
        or _BY_SUFFIX.get(filename[filename.rfind(".") :].lower())
        or _BY_FILENAME.get(filename.partition(".")[0] + ".*")
    )


def detect_source_language(path: str, text: bytes) -> Language | None:
    """Detect the language from the file name or, if that has no suffix, from the shebang line of `text`."""
    if language := detect_language(path):
        return language
    shebang = _SHEBANG.match(text, 0, _MAX_SHEBANG_BYTES) if _has_no_suffix(path) else None
    return _BY_INTERPRETER.get(shebang[1].decode()) if shebang else None


def can_have_grammar(path: str) -> bool:
    """Whether `detect_source_language` gives a language with a grammar for `path` and some text."""
    language = detect_language(path)
    return language.grammar is not None if language else _has_no_suffix(path)


def find_languages(name: str) -> list[Language]:
    """Find the languages that have `name`, in any case, as their name or alias, or else as a suffix."""
    name = name.lower()
    named = [language for language in LANGUAGES if name == language.name or name in language.aliases]
    by_suffix = _BY_SUFFIX.get("." + name.removeprefix("."))
    return named or ([by_suffix] if by_suffix else [])


def select_parsed_languages(names: Sequence[str]) -> list[Language]:
    """Select the languages with a grammar that any of `names` means. `*` means all."""
    selected = LANGUAGES if "*" in names else [each for name in names for each in find_languages(name)]
    return [language for language in dict.fromkeys(selected) if language.grammar]


def list_related_languages(language: Language) -> tuple[str, ...]:
    """List the names of the languages whose code can use a definition in `language`."""
    grammar_name = language.grammar and language.grammar.name
    family = next((family for family in _GRAMMAR_FAMILIES if grammar_name in family), {grammar_name})
    return tuple(each.name for each in LANGUAGES if each.grammar and each.grammar.name in family)


def _has_no_suffix(path: str) -> bool:
    return path.rfind(".") <= path.rfind("/") + 1


def _create_language(
    name: str, suffixes: str, grammar: Grammar | None = None, *, aliases: str = "", filenames: str = ""
) -> Language:
    return Language(name, tuple(aliases.split()), tuple(suffixes.split()), tuple(filenames.split()), grammar)


_CPP = Grammar("tree_sitter_cpp", ("cpp", "c"), is_preprocessed=True)
_TYPESCRIPT = Grammar("tree_sitter_typescript", ("typescript", "javascript"), "language_typescript")
_TSX = _TYPESCRIPT._replace(function="language_tsx")
# Flow's type annotations, in `.js` files, are close to TypeScript's.
_JAVASCRIPT = Grammar("tree_sitter_javascript", ("javascript",), superset=_TSX)
_SHELL = Grammar("tree_sitter_bash", ("shell",))

LANGUAGES: tuple[Language, ...] = (
    _create_language("c", ".c", Grammar("tree_sitter_c", ("c",), is_preprocessed=True)),
    # A `.h` file may be C or C++, so it counts as both. The C++ grammar parses both.
    _create_language("c-header", ".h", _CPP, aliases="c cpp c++ cxx h"),
    _create_language(
        "cpp", ".cpp .cc .cxx .c++ .inl .ipp .tcc .tpp .cppm .ixx .ino", _CPP, aliases="c++ cxx"
    ),
    _create_language("cpp-header", ".hpp .hh .hxx .h++", _CPP, aliases="cpp c++ cxx h"),
    _create_language("cuda", ".cu .cuh", _CPP, aliases="cpp c++ cxx cuda-cpp"),
    _create_language(
        "csharp", ".cs .csx", Grammar("tree_sitter_c_sharp", ("csharp",)), aliases="cs c# c_sharp c-sharp"
    ),
    _create_language("go", ".go", Grammar("tree_sitter_go", ("go",)), aliases="golang"),
    _create_language("java", ".java", Grammar("tree_sitter_java", ("java",))),
    _create_language("javascript", ".js .jsx .mjs .cjs", _JAVASCRIPT, aliases="js node javascriptreact"),
    _create_language("kotlin", ".kt .kts", Grammar("tree_sitter_kotlin", ("kotlin",))),
    _create_language("lua", ".lua", Grammar("tree_sitter_lua", ("lua",))),
    _create_language(
        "markdown",
        ".md .markdown .mdx .mdown .mdwn .mkd .mkdn",
        Grammar("tree_sitter_markdown", ("markdown",)),
        aliases="md",
    ),
    _create_language(
        "php",
        ".php .phtml .php3 .php4 .php5 .php7 .php8 .pht",
        Grammar("tree_sitter_php", ("php",), "language_php"),
    ),
    _create_language(
        "python",
        ".py .pyi .pyw",
        Grammar("tree_sitter_python", ("python",)),
        aliases="py python3",
        filenames="SConstruct SConscript",
    ),
    _create_language(
        "ruby",
        ".rb .rbw .rake .gemspec .ru",
        Grammar("tree_sitter_ruby", ("ruby",)),
        filenames="Rakefile Gemfile Vagrantfile .irbrc",
    ),
    _create_language("rust", ".rs", Grammar("tree_sitter_rust", ("rust",))),
    _create_language(
        "shell",
        ".sh .bash .ksh .bashrc .kshrc",
        _SHELL,
        aliases="sh bash shellscript",
        filenames=".bash_profile .bash_aliases .bash_login .bash_logout .profile PKGBUILD",
    ),
    _create_language(
        "zsh",
        ".zsh",
        _SHELL,
        aliases="shell sh bash shellscript",
        filenames=".zshrc .zshenv .zprofile .zlogin .zlogout",
    ),
    _create_language("swift", ".swift", Grammar("tree_sitter_swift", ("swift",))),
    _create_language("typescript", ".ts .mts .cts", _TYPESCRIPT, aliases="ts"),
    _create_language("tsx", ".tsx", _TSX, aliases="typescript ts typescriptreact"),
    _create_language("ada", ".adb .ads"),
    _create_language("asciidoc", ".adoc .asciidoc"),
    _create_language("asm", ".s .asm", aliases="assembly"),
    _create_language("astro", ".astro"),
    _create_language("awk", ".awk"),
    _create_language("batch", ".bat .cmd", aliases="bat cmd"),
    _create_language("bazel", ".bzl .bazel .bazelrc", aliases="starlark", filenames="BUILD WORKSPACE"),
    _create_language("bitbake", ".bb .bbappend .bbclass"),
    _create_language("cabal", ".cabal"),
    _create_language("clojure", ".clj .cljs .cljc .cljx .edn"),
    _create_language("cmake", ".cmake", filenames="CMakeLists.txt"),
    _create_language("coffeescript", ".coffee"),
    _create_language("conf", ".conf .config", aliases="config"),
    _create_language("crystal", ".cr .ecr"),
    _create_language("csh", ".csh .tcsh .cshrc .tcshrc", aliases="sh"),
    _create_language("css", ".css"),
    _create_language("csv", ".csv"),
    _create_language("cython", ".pyx .pxd .pxi"),
    _create_language("d", ".d"),
    _create_language("dart", ".dart"),
    _create_language("devicetree", ".dts .dtsi .dtso", aliases="dts"),
    _create_language("diff", ".diff .patch"),
    _create_language(
        "docker", ".dockerfile", aliases="dockerfile container", filenames="Dockerfile.* Containerfile.*"
    ),
    _create_language("elisp", ".el", aliases="lisp"),
    _create_language("elixir", ".ex .exs .eex .heex .leex .livemd"),
    _create_language("elm", ".elm"),
    _create_language("erb", ".erb"),
    _create_language("erlang", ".erl .hrl"),
    _create_language("fennel", ".fnl"),
    _create_language("fish", ".fish"),
    _create_language("fortran", ".f .f77 .f90 .f95 .f03"),
    _create_language("fsharp", ".fs .fsi .fsx", aliases="f#"),
    _create_language("gdscript", ".gd"),
    _create_language("gleam", ".gleam"),
    _create_language("gn", ".gn .gni"),
    _create_language("gradle", ".gradle", aliases="groovy"),
    _create_language("graphql", ".graphql .graphqls .gql"),
    _create_language("groovy", ".groovy", filenames="Jenkinsfile"),
    _create_language("haml", ".haml"),
    _create_language("handlebars", ".hbs", aliases="hbs"),
    _create_language("haskell", ".hs .lhs .hsc", aliases="hs"),
    _create_language("html", ".html .htm .xhtml .ejs"),
    _create_language("ini", ".ini .cfg", aliases="config"),
    _create_language("jinja", ".j2 .jinja .jinja2"),
    _create_language("json", ".json .jsonc .json5 .sarif", filenames="composer.lock"),
    _create_language("jsonl", ".jsonl .ndjson", aliases="json"),
    _create_language("julia", ".jl", aliases="jl"),
    _create_language("jupyter", ".ipynb"),
    _create_language("kconfig", "", filenames="Kconfig.*"),
    _create_language("latex", ".tex .sty .bib .cls .dtx .ltx", aliases="tex"),
    _create_language("lean", ".lean"),
    _create_language("less", ".less", aliases="css"),
    _create_language(
        "license", "", filenames="LICENSE.* LICENCE.* COPYING.* COPYRIGHT.* NOTICE.* PATENTS.* UNLICENSE.*"
    ),
    _create_language("lisp", ".lisp .lsp .scm"),
    _create_language("llvm", ".ll"),
    _create_language("log", ".log"),
    _create_language("m4", ".m4 .ac"),
    _create_language(
        "make", ".mk .mak", aliases="makefile", filenames="Makefile.* makefile.* GNUmakefile.* Kbuild"
    ),
    _create_language("meson", "", filenames="meson.build meson.options meson_options.txt"),
    _create_language("msbuild", ".csproj .fsproj .vcxproj .proj .props .targets .sln"),
    _create_language("nim", ".nim .nims .nimble"),
    _create_language("nix", ".nix"),
    _create_language("objective-c", ".m", aliases="objc objectivec matlab"),
    _create_language("objective-cpp", ".mm", aliases="objcpp objective-c objc objectivec"),
    _create_language("ocaml", ".ml .mli .mll .mly"),
    _create_language("org", ".org"),
    _create_language("pascal", ".pas .dpr .lpr"),
    _create_language("perl", ".pl .pm .perl .t"),
    _create_language("po", ".po"),
    _create_language("powershell", ".ps1 .psm1 .psd1 .ps1xml", aliases="ps pwsh"),
    _create_language("protobuf", ".proto", aliases="proto"),
    _create_language("purescript", ".purs"),
    _create_language("qml", ".qml"),
    _create_language("r", ".r .rmd .rnw"),
    _create_language("racket", ".rkt"),
    _create_language("raku", ".raku .rakumod .rakutest"),
    _create_language("razor", ".cshtml .razor", aliases="cshtml"),
    _create_language("rst", ".rst", aliases="restructuredtext"),
    _create_language("sass", ".sass", aliases="css"),
    _create_language("scala", ".scala .sbt"),
    _create_language("scss", ".scss", aliases="css sass"),
    _create_language("solidity", ".sol"),
    _create_language("sql", ".sql .psql"),
    _create_language("stylus", ".styl"),
    _create_language("svelte", ".svelte"),
    _create_language("svg", ".svg"),
    _create_language("systemd", ".service .socket .timer .mount .target"),
    _create_language("tcl", ".tcl"),
    _create_language("terraform", ".tf .tfvars .hcl", aliases="tf"),
    _create_language("text", ".txt", aliases="txt plaintext"),
    _create_language("thrift", ".thrift"),
    _create_language("toml", ".toml", filenames="Cargo.lock"),
    _create_language("twig", ".twig"),
    _create_language("typst", ".typ"),
    _create_language("vala", ".vala"),
    _create_language("vb", ".vb"),
    _create_language("verilog", ".v .vh .sv .svh", aliases="sv systemverilog"),
    _create_language("vhdl", ".vhd .vhdl"),
    _create_language(
        "vim", ".vim .vimrc .gvimrc", aliases="vimscript", filenames="vimrc gvimrc _vimrc _gvimrc"
    ),
    _create_language("vue", ".vue", aliases="js"),
    _create_language("wgsl", ".wgsl"),
    _create_language("xml", ".xml .xsd .xsl .xslt .dtd"),
    _create_language("yacc", ".y"),
    _create_language("yaml", ".yaml .yml"),
    _create_language("zig", ".zig"),
)

_GRAMMAR_FAMILIES = ({"c", "cpp"}, {"java", "kotlin"}, {"javascript", "typescript"})
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
_BY_FILENAME = {filename: language for language in LANGUAGES for filename in language.filenames}
_BY_INTERPRETER = {
    interpreter: _BY_SUFFIX[suffix]
    for suffix, interpreters in {
        ".js": "node nodejs",
        ".kts": "kotlin kscript",
        ".java": "java",
        ".lua": "lua luajit",
        ".php": "php",
        ".py": "python pypy uv",
        ".rb": "ruby jruby",
        ".rs": "rust-script cargo",
        ".sh": "sh bash dash ash ksh mksh zsh",
        ".swift": "swift",
        ".ts": "deno bun tsx ts-node",
    }.items()
    for interpreter in interpreters.split()
}
_MAX_SHEBANG_BYTES = 256
# Group 1 is the interpreter without its version: `python` in `#!/usr/bin/env -S A=1 python3.15 -u`.
_SHEBANG = re.compile(
    rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:(?:-\S+|\w+=\S*)[ \t]+)*(?:\S*/)?)?([a-z-]+)[\d.]*(?!\S)"
)
