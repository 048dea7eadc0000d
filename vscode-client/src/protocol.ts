// The subset of the server's custom requests that this client uses.
import { ProgressType, RequestType, type WorkspaceEdit } from "vscode-languageclient/node";

export interface ScopeParams {
  paths?: string[];
  exclude?: string[];
}

export interface SearchParams extends ScopeParams {
  query: string;
  regex?: boolean;
  case?: "sensitive" | "insensitive" | "smart";
  wholeWord?: boolean;
  noIgnore?: boolean;
  replacement?: string;
  preserveCase?: boolean;
  containers?: boolean;
  maxSuggestions?: number;
  exhaustive?: boolean;
  maxHits?: number;
  order?: "path" | "relevance";
  activeUri?: string;
  partialResultToken?: string;
}

export type ColumnRange = [start: number, end: number];

export interface Hit {
  file: string;
  uri: string;
  /** The workspace folder's name, when there are several. */
  root?: string;
  /** One-based. */
  line: number;
  text: string;
  /** The column at which `text` starts, when it is a window on a long line. */
  textStart?: number;
  /** UTF-16 columns in the whole line. */
  ranges: ColumnRange[];
  /** The last range continues in the first range of the next line. */
  continues?: boolean;
  /** The qualified name of the enclosing definition. */
  container?: string;
  /** The replacement text of each range. */
  replacements?: string[];
}

export interface Suggestion extends Hit {
  kind: "definition" | "file";
}

/** The fields in which a search reports that it is incomplete or was reinterpreted. */
export interface SearchSummary {
  truncated: boolean;
  timedOut: boolean;
  skippedCount: number;
  regexError?: string;
  notes?: string[];
}

export interface SearchResult extends SearchSummary {
  hits?: Hit[];
  suggestions?: Suggestion[];
}

export interface ReplaceResult {
  edit: WorkspaceEdit;
  skippedCount: number;
  notes?: string[];
}

export interface FilesParams extends ScopeParams {
  query: string;
  activeUri?: string;
}

export interface FileMatch {
  file: string;
  uri: string;
  root?: string;
  /** The one-based position that the query gave, as in `name.rs:70:5`. */
  line?: number;
  column?: number;
}

export interface FilesResult {
  files: FileMatch[];
  truncated: boolean;
  notes?: string[];
}

export interface UpdateResult {
  added: number;
  changed: number;
  deleted: number;
  files: number;
}

type TableState = "building" | "ready" | "off" | "failed";

interface SkippedFile {
  file: string;
  reason: string;
}

export interface RootStatus {
  uri: string;
  index: TableState;
  symbols: TableState;
  files: number;
  skipped: SkippedFile[];
  /** Files whose text is searched, but whose definitions are not listed. */
  unparsed?: SkippedFile[];
  error?: string;
}

export const searchRequest = new RequestType<SearchParams, SearchResult, void>("codesearch/search");
export const partialHits = new ProgressType<{ hits: Hit[] }>();
export const replaceRequest = new RequestType<SearchParams, ReplaceResult, void>("codesearch/replace");
export const filesRequest = new RequestType<FilesParams, FilesResult, void>("codesearch/files");
export const updateRequest = new RequestType<{ recreate: boolean }, UpdateResult, void>("codesearch/update");
export const statusRequest = new RequestType<object, { roots: RootStatus[] }, void>("codesearch/status");
