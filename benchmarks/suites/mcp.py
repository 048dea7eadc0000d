"""The latency of tool calls to `codesearch mcp` on the kernel, with its watcher running."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import comparisons, validation
from benchmarks.context import BenchmarkContext
from benchmarks.mcp_client import start_idle_mcp_server
from benchmarks.metrics import Metric, Target, summarize_latency
from benchmarks.peers import ripgrep
from benchmarks.searches import make_any_keyword_search, make_literal_search, make_query_search

SEARCH_FACTORIES = {
    "`TextSearch` with a pattern": make_literal_search,
    "`TextSearch` with a query": make_query_search,
    "`CodeSearch`": make_any_keyword_search,
}


def run_suite(context: BenchmarkContext) -> Iterator[Metric]:
    root = context.kernel
    with start_idle_mcp_server(root) as client:
        for name, make_search in SEARCH_FACTORIES.items():
            searches = [make_search(word) for word in context.sample_identifiers(60)]
            samples = comparisons.compare_first_pages(
                context, root, searches, client.search, validation.check_partial_page
            )
            yield summarize_latency(f"MCP {name}", "p50", samples, target=Target("at most", 20))
            yield summarize_latency(f"MCP {name}", "p95", samples)

        c_files = [file for file in ripgrep.list_files(root) if file.endswith(".c")]
        files = context.rng.sample(c_files, context.scale_count(60))
        for tool_name, calls in {
            "SymbolSearch": [{"query": word, "body": True} for word in context.sample_identifiers(60)],
            "FileSearch": [{"query": Path(file).name} for file in files],
            "Outline": [{"path": file} for file in files],
        }.items():
            samples = [{"query": str(call), "ours": client.call_tool(tool_name, call)[0]} for call in calls]
            yield summarize_latency(f"MCP `{tool_name}`", "p50", samples)
