import type * as vscode from "vscode";
import { truncateQuery } from "../search/options";
import { requestFiles } from "../search/request";
import { formatCount } from "../text";
import { type Button, OPEN_TO_SIDE_KEY } from "./buttons";
import { type Page, Picker, type PickerServices } from "./picker";
import { buildFileRow } from "./rows";

const KEYS_PROMPT = `Enter opens, ${OPEN_TO_SIDE_KEY} opens to the side. Append :line to go to a line.`;

/** Finds a file by a fuzzy match on its path. */
export class FilePicker extends Picker {
  constructor(services: PickerServices) {
    super(services, "Go to File");
    this.quickPick.placeholder = "Search files by path";
  }

  protected getButtons(): Button[] {
    return [];
  }

  protected invertOption(): boolean {
    return false;
  }

  protected async loadPage(token: vscode.CancellationToken): Promise<Page> {
    const query = this.value;
    const { files, truncated, notes } = await requestFiles(
      this.services.server,
      query,
      this.activeUri,
      token,
    );
    const count =
      files.length > 0 ? `${truncated ? "Best " : ""}${formatCount(files.length, "file")}` : "No files";
    return {
      title: query ? `${count}: ${truncateQuery(query)}` : this.defaultTitle,
      prompt: notes?.join(" ") || KEYS_PROMPT,
      rows: files.map(buildFileRow),
      highlightedField: "description",
    };
  }
}
