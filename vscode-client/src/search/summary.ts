import type { SearchSummary } from "../protocol";
import { formatCount } from "../text";

/** One sentence for each warning in `summary`. `truncationAdvice` says how to get the omitted hits. */
export function describeSummary(summary: SearchSummary, truncationAdvice: string): string[] {
  return [
    summary.regexError && `Searched as plain text, not as a regular expression: ${summary.regexError}.`,
    ...(summary.notes ?? []),
    summary.truncated && `More lines match. ${truncationAdvice}`,
    summary.timedOut && "The search timed out, so there may be more.",
    summary.skippedCount > 0 && `${formatCount(summary.skippedCount, "file")} skipped.`,
  ].filter((sentence) => typeof sentence === "string");
}

export function mergeSummaries(summaries: SearchSummary[]): SearchSummary {
  return {
    truncated: summaries.some((summary) => summary.truncated),
    timedOut: summaries.some((summary) => summary.timedOut),
    skippedCount: summaries.reduce((sum, summary) => sum + summary.skippedCount, 0),
    regexError: summaries[0]?.regexError,
    notes: mergeNotes(summaries),
  };
}

export function mergeNotes(results: { notes?: string[] }[]): string[] {
  return [...new Set(results.flatMap(({ notes = [] }) => notes))];
}
