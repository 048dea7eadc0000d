import type * as vscode from "vscode";
import { DEFAULT_TOGGLES, type ReplaceOptions, type SearchOptions, type Toggles } from "../search/options";

const MAX_HISTORY_LENGTH = 100;

/** A search, and the description of the row that was active when its picker closed. */
export interface SavedSearch {
  search: SearchOptions;
  activeDescription?: string;
}

/** What the pickers persist for each workspace. */
export class PickerState {
  constructor(private readonly memento: vscode.Memento) {}

  get toggles(): Toggles {
    return this.memento.get("toggles", DEFAULT_TOGGLES);
  }

  get lastSearch(): SavedSearch | undefined {
    return this.memento.get("last");
  }

  /** Distinct queries, most recent first. */
  get history(): readonly string[] {
    return this.memento.get("history", []);
  }

  get replaceOptions(): ReplaceOptions {
    return this.memento.get("replace", { replacement: "", preserveCase: false });
  }

  saveToggle(name: keyof Toggles, isChecked: boolean): void {
    void this.memento.update("toggles", { ...this.toggles, [name]: isChecked });
  }

  saveSearch(savedSearch: SavedSearch): void {
    const { query } = savedSearch.search;
    if (!query.trim()) return;
    void this.memento.update("last", savedSearch);
    void this.memento.update("history", [...new Set([query, ...this.history])].slice(0, MAX_HISTORY_LENGTH));
  }

  saveReplaceOptions(options: ReplaceOptions): void {
    void this.memento.update("replace", options);
  }
}
