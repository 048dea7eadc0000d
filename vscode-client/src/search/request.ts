import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import {
  filesRequest,
  type FilesResult,
  type Hit,
  partialHits,
  replaceRequest,
  type ReplaceResult,
  type SearchParams,
  searchRequest,
  type SearchSummary,
  type Suggestion,
} from "../protocol";
import { splitScopes } from "../server/excludes";
import type { Server } from "../server/server";
import { getInheritedSetting } from "../server/settings";
import type { ReplaceOptions, SearchOptions } from "./options";
import { mergeNotes, mergeSummaries } from "./summary";

export interface RankedHits extends SearchSummary {
  hits: Hit[];
  suggestions: Suggestion[];
}

/** Requests the first page of hits, in the server's order. */
export async function requestRankedHits(
  server: Server,
  search: SearchOptions,
  extraParams: Partial<SearchParams>,
  token: vscode.CancellationToken,
): Promise<RankedHits> {
  const client = await server.getClient();
  const results = await Promise.all(
    buildSearchParams(search).map((params) =>
      client.sendRequest(searchRequest, { ...params, ...extraParams }, token),
    ),
  );
  return {
    ...mergeSummaries(results),
    hits: interleaveLists(
      results.map(({ hits = [] }) => hits),
      (hit) => hit.continues,
    ),
    suggestions: interleaveLists(results.map(({ suggestions = [] }) => suggestions)),
  };
}

/** Requests every hit up to `codesearch.maxResults`, in path order, and passes each batch to `onHits`. */
export async function requestAllHits(
  server: Server,
  search: SearchOptions,
  onHits: (hits: Hit[]) => void,
  token: vscode.CancellationToken,
): Promise<SearchSummary> {
  const client = await server.getClient();
  let remainingHits = vscode.workspace.getConfiguration("codesearch").get("maxResults", 0);
  let hasOverflowed = false;
  const acceptBatch = ({ hits = [] }: { hits?: Hit[] }) => {
    if (token.isCancellationRequested) return;
    hasOverflowed ||= hits.length > remainingHits;
    const acceptedHits = hits.slice(0, remainingHits);
    remainingHits -= acceptedHits.length;
    onHits(acceptedHits);
  };
  const summaries: SearchSummary[] = [];
  for (const params of buildSearchParams(search)) {
    const partialResultToken = randomUUID();
    const subscription = client.onProgress(partialHits, partialResultToken, acceptBatch);
    const extraParams = {
      exhaustive: true,
      order: "path",
      containers: true,
      // When `remainingHits` is 0, one more hit shows whether the list is complete.
      maxHits: Math.max(remainingHits, 1),
      partialResultToken,
    } as const;
    try {
      const result = await client.sendRequest(searchRequest, { ...params, ...extraParams }, token);
      acceptBatch(result);
      summaries.push({ ...result, truncated: result.truncated || hasOverflowed });
    } finally {
      subscription.dispose();
    }
  }
  return mergeSummaries(summaries);
}

/** Requests the edits that replace every match, with one result for each scope. */
export async function requestReplacements(
  server: Server,
  search: SearchOptions,
  options: ReplaceOptions,
  token: vscode.CancellationToken,
): Promise<ReplaceResult[]> {
  const client = await server.getClient();
  return Promise.all(
    buildSearchParams(search).map((params) =>
      client.sendRequest(replaceRequest, { ...params, ...options }, token),
    ),
  );
}

export async function requestFiles(
  server: Server,
  query: string,
  activeUri: string | undefined,
  token: vscode.CancellationToken,
): Promise<FilesResult> {
  const client = await server.getClient();
  const results = await Promise.all(
    splitScopes(undefined).map((scope) =>
      client.sendRequest(filesRequest, { query, activeUri, ...scope }, token),
    ),
  );
  return {
    files: interleaveLists(results.map(({ files }) => files)),
    truncated: results.some(({ truncated }) => truncated),
    notes: mergeNotes(results),
  };
}

function buildSearchParams({
  query,
  matchCase,
  wholeWord,
  regex,
  noIgnore,
  paths,
}: SearchOptions): SearchParams[] {
  const defaultCase = getInheritedSetting("smartCase") ? "smart" : "insensitive";
  const params = { query, wholeWord, regex, noIgnore, case: matchCase ? "sensitive" : defaultCase } as const;
  return (noIgnore ? [{ paths }] : splitScopes(paths)).map((scope) => ({ ...params, ...scope }));
}

/** Merges the ranked lists of separate scopes round-robin. An item stays next to one that it continues. */
function interleaveLists<T>(lists: T[][], isContinued?: (item: T) => boolean | undefined): T[] {
  const rankedItems = lists.flatMap((items) => {
    let rank = 0;
    return items.map((item) => ({ item, rank: isContinued?.(item) ? rank : rank++ }));
  });
  return rankedItems.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}
