import * as vscode from "vscode";
import { describeScope, formatTitle, type SearchOptions } from "../search/options";
import { requestRankedHits } from "../search/request";
import { describeSummary } from "../search/summary";
import { formatCount } from "../text";
import {
  type Button,
  createToggleButton,
  REPLACE_BUTTON,
  REPLACE_KEY,
  SHOW_ALL_BUTTON,
  SHOW_ALL_KEY,
  type ToggleName,
} from "./buttons";
import { buildHelpRows } from "./help";
import { type Page, Picker, type PickerServices } from "./picker";
import { buildHitRows, buildSuggestionRow, type Row } from "./rows";
import type { PickerState, SavedSearch } from "./state";

const MAX_SUGGESTIONS = 3;
const TOGGLE_NAMES = ["matchCase", "wholeWord", "regex", "noIgnore"] as const;
const QUERY_PROMPT = "A line must contain every term.";
const KEYS_PROMPT = `Enter opens, ${SHOW_ALL_KEY} shows all results, ${REPLACE_KEY} replaces.`;
const REPLACE_PROMPT = "Type what to find, then press Enter to type its replacement.";

/** The search box. */
export class SearchPicker extends Picker {
  private readonly options: SearchOptions;
  /** Applies to the first page only. */
  private resumedDescription: string | undefined;
  /** The position in the history, where -1 is `draftValue`. */
  private historyIndex = -1;
  private draftValue = "";

  /** With `startsReplace`, Enter continues to the replacement instead of opening the row. */
  constructor(
    services: PickerServices,
    private readonly state: PickerState,
    { search, activeDescription }: SavedSearch,
    private readonly startsReplace = false,
  ) {
    super(services, `${startsReplace ? "Replace in Files" : "Code Search"}${describeScope(search)}`);
    this.options = { ...search };
    this.value = search.query;
    this.resumedDescription = activeDescription;
    this.quickPick.placeholder = `Search${describeScope(search) || " the workspace"}`;
    this.onDidClose(() =>
      state.saveSearch({ search: this.search, activeDescription: this.activeRow?.description }),
    );
  }

  get search(): SearchOptions {
    return { ...this.options, query: this.value };
  }

  /** Sets the input to the next older (1) or newer (-1) query. */
  navigateHistory(direction: 1 | -1): void {
    const listQueries = () => this.state.history.filter((query) => query !== this.draftValue);
    if (this.value !== listQueries()[this.historyIndex]) {
      this.historyIndex = -1;
      this.draftValue = this.value;
    }
    const index = this.historyIndex + direction;
    const query = index === -1 ? this.draftValue : listQueries()[index];
    if (query === undefined) return;
    this.historyIndex = index;
    this.setValue(query);
  }

  override async accept(toSide: boolean, clickedRow?: Row): Promise<void> {
    const continuesToReplace = this.startsReplace && !toSide && this.value.trim() && !this.activeRow?.command;
    await (continuesToReplace
      ? vscode.commands.executeCommand("codesearch.replace")
      : super.accept(toSide, clickedRow));
  }

  protected getButtons(): Button[] {
    const toggleButtons = TOGGLE_NAMES.map((name) => createToggleButton(name, this.options[name]));
    return [...toggleButtons, REPLACE_BUTTON, SHOW_ALL_BUTTON];
  }

  protected invertOption(name: ToggleName): boolean {
    if (name === "preserveCase") return false;
    this.options[name] = !this.options[name];
    this.state.saveToggle(name, this.options[name]);
    return true;
  }

  protected async loadPage(token: vscode.CancellationToken): Promise<Page> {
    const { search, resumedDescription, activeUri, startsReplace } = this;
    this.resumedDescription = undefined;
    const emptyPrompt = startsReplace ? REPLACE_PROMPT : QUERY_PROMPT;
    if (!search.query.trim()) {
      return { title: this.defaultTitle, prompt: emptyPrompt, rows: buildHelpRows(this.state.history) };
    }
    const params = { activeUri, containers: true, maxSuggestions: startsReplace ? 0 : MAX_SUGGESTIONS };
    const result = await requestRankedHits(this.services.server, search, params, token);
    const { rows: hitRows, usesNativeHighlights } = buildHitRows(result.hits, search.query);
    const rows = [...result.suggestions.map(buildSuggestionRow), ...hitRows];
    const warnings = describeSummary(result, `${SHOW_ALL_KEY} shows all results.`);
    const counts = [
      result.suggestions.length > 0 && formatCount(result.suggestions.length, "suggestion"),
      hitRows.length > 0 && `${result.truncated ? "Best " : ""}${formatCount(hitRows.length, "result")}`,
    ];
    return {
      title: formatTitle(counts.filter(Boolean).join(" · ") || "No results", search),
      prompt: warnings.join(" ") || (rows.length === 0 || startsReplace ? emptyPrompt : KEYS_PROMPT),
      rows,
      activeRow: resumedDescription ? rows.find((row) => row.description === resumedDescription) : undefined,
      highlightedField: usesNativeHighlights ? "detail" : undefined,
    };
  }
}
