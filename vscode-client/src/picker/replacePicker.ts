import * as vscode from "vscode";
import { describeScope, type ReplaceOptions, type SearchOptions, truncateQuery } from "../search/options";
import { replaceInFiles } from "../search/replace";
import { requestRankedHits } from "../search/request";
import { describeSummary } from "../search/summary";
import { type Button, createToggleButton, type ToggleName } from "./buttons";
import { type Page, Picker, type PickerServices } from "./picker";
import { buildHitRows, type Row } from "./rows";
import type { PickerState } from "./state";

const KEYS_PROMPT = "Enter lists every change for review. Nothing is replaced until you apply them.";

/** Reads the replacement for `search`, and shows its effect on the first page of hits. */
export class ReplacePicker extends Picker {
  private preserveCase: boolean;

  constructor(
    services: PickerServices,
    state: PickerState,
    readonly search: SearchOptions,
  ) {
    super(services, `Replace ${truncateQuery(search.query)}${describeScope(search)}`);
    ({ replacement: this.value, preserveCase: this.preserveCase } = state.replaceOptions);
    this.quickPick.placeholder = "Replacement; $1 is a regular expression's first group";
    this.onDidClose(() => state.saveReplaceOptions(this.options));
  }

  override async accept(toSide: boolean, clickedRow?: Row): Promise<void> {
    if (toSide || this.activeRow?.command) return super.accept(toSide, clickedRow);
    await this.cancel();
    await replaceInFiles(this.services.server, this.search, this.options);
  }

  protected getButtons(): Button[] {
    return [vscode.QuickInputButtons.Back, createToggleButton("preserveCase", this.preserveCase)];
  }

  protected invertOption(name: ToggleName): boolean {
    if (name !== "preserveCase") return false;
    this.preserveCase = !this.preserveCase;
    return true;
  }

  protected async loadPage(token: vscode.CancellationToken): Promise<Page> {
    const { options, activeUri } = this;
    const result = await requestRankedHits(
      this.services.server,
      this.search,
      { ...options, activeUri },
      token,
    );
    const warnings = describeSummary(result, "Enter lists every change for review.");
    return {
      title: `${this.defaultTitle} with${options.replacement ? `: ${truncateQuery(options.replacement)}` : " nothing"}`,
      prompt: warnings.join(" ") || (result.hits.length > 0 ? KEYS_PROMPT : "There is no match to replace."),
      rows: buildHitRows(result.hits).rows,
    };
  }

  private get options(): ReplaceOptions {
    return { replacement: this.value, preserveCase: this.preserveCase };
  }
}
