"""Every documented limit and default cap."""

DEFAULT_HITS = 100
DEFAULT_PER_FILE = 20
DEFAULT_TIMEOUT_MS = 10_000

MAX_HITS = 1_000_000
# Characters in a pattern, a query, or all keywords together.
MAX_PATTERN = 100_000
MAX_CONTEXT = 1_000
# Globs in one list, after brace expansion.
MAX_GLOBS = 10_000
MAX_SUGGESTIONS = 100
# Every pass over a regex's tree recurses, the engines' own included.
MAX_REGEX_DEPTH = 50
# The engines unroll counted repeats, so `(a{1000}){1000}` would take gigabytes.
MAX_REGEX_SIZE = 250_000
# A hit shows at most this many characters of its line.
MAX_LINE_WINDOW = 1_000
# The context lines of one result. Those of neighbouring hits overlap, so they can far exceed the text.
MAX_CONTEXT_BYTES = 64 * 2**20
# Each running request has a thread, so that a quick one never waits behind slow ones.
MAX_PENDING_REQUESTS = 1_000
# Characters in one list of globs, after brace expansion.
MAX_GLOB_CHARACTERS = 1_000_000
# How often one directory is entered through nested symbolic links.
MAX_LINKS_PER_DIRECTORY = 16
# The text of one MCP answer, and the most rows that are fetched for it.
MAX_ANSWER_BYTES = 8_192
MAX_ANSWER_ROWS = 500
MAX_OFFSET = 100_000
# Counting the totals of a truncated MCP answer stops at this many files or definitions, or after this time.
MAX_COUNTED_ROWS = 1_000
TOTALS_TIMEOUT_MS = 250

# Symbol extraction and syntax classification.

# A larger file has no symbols, and is still searched as text.
MAX_SYMBOL_FILE_BYTES = 4 * 2**20
# The same for C and C++, whose macros and function bodies never reach the parser.
MAX_C_SYMBOL_FILE_BYTES = 32 * 2**20
# A syntax tree takes up to 200 times the memory of its text, so larger text is parsed in such windows.
PARSE_WINDOW_BYTES = 256 * 2**10
# In a language that has no lexer of ours, a larger file is all code to `in:` and `ref:`.
MAX_SYNTAX_TREE_FILE_BYTES = 512 * 2**10
# Per file. Later ones are not listed.
MAX_FILE_DEFINITIONS = 100_000
MAX_FILE_MACROS = 300_000
MAX_NAME_BYTES = 500
MAX_CONTAINER_BYTES = 500
# The processor time that parsing one file may take: this, plus a second for each so many bytes.
PARSE_BASE_SECONDS = 1.0
PARSE_BYTES_PER_SECOND = 200_000
