"""Each suite is a module with `run_suite(context)`, which yields metrics.

Its optional `prepare(context)` installs corpora and peers ahead of a timed run.
"""

# In running order: `symbols` builds the kernel's index for the later suites, and `fresh` invalidates it.
SUITES = [
    "build",
    "symbols",
    "search",
    "regex",
    "medium",
    "start",
    "features",
    "search_box",
    "filters",
    "replace",
    "cli",
    "mcp",
    "agent",
    "editors",
    "relevance",
    "corpora",
    "idle",
    "background",
    "overload",
    "fresh",
    "scale",
]
