// Converts `files.exclude` and `search.exclude` to the server's gitignore-style globs.
//
// The server has one list for all workspace folders, while VS Code has one for each. So the server's settings
// get the globs common to all of them, and each request carries the remainder.
import * as vscode from "vscode";
import type { ScopeParams } from "../protocol";
import { isWindows } from "./programs";

export function getCommonExcludes(): string[] {
  const [first = [], ...others] = (vscode.workspace.workspaceFolders ?? []).map(getExcludes);
  return first.filter((glob) => others.every((globs) => globs.includes(glob)));
}

/** The scopes that cover `paths`, or the workspace: one, unless the workspace folders' excludes differ. */
export function splitScopes(paths: string[] | undefined): ScopeParams[] {
  const workspaceFolders = vscode.workspace.workspaceFolders ?? [];
  if (workspaceFolders.length <= 1) return [{ paths }];
  const commonExcludes = getCommonExcludes();
  const excludesByRoot = new Map(
    workspaceFolders.map((workspaceFolder) => [
      workspaceFolder.uri.toString(),
      getExcludes(workspaceFolder).filter((glob) => !commonExcludes.includes(glob)),
    ]),
  );
  // A path below a root gets no `exclude`, which would hide the path itself if a glob covered it.
  const getExclude = (uri: string) => excludesByRoot.get(uri) ?? [];
  const groups = Map.groupBy(paths ?? excludesByRoot.keys(), (uri) => JSON.stringify(getExclude(uri)));
  if (!paths && groups.size === 1) return [{}];
  return [...groups.values()].map((uris) => ({ paths: uris, exclude: getExclude(uris[0] ?? "") }));
}

function getExcludes(workspaceFolder: vscode.WorkspaceFolder): string[] {
  const settings = vscode.workspace.getConfiguration(undefined, workspaceFolder);
  const rules = { ...settings.get<object>("files.exclude"), ...settings.get<object>("search.exclude") };
  // A rule with a `when` clause has no gitignore form. Its files stay searchable, which loses no match.
  return Object.entries(rules).flatMap(([glob, value]) => (value === true ? (anchorGlob(glob) ?? []) : []));
}

/** In VS Code `build` matches only at the root; in gitignore syntax it matches at any depth. */
function anchorGlob(glob: string): string | undefined {
  const posixGlob = isWindows ? glob.replaceAll("\\", "/") : glob;
  const relativeGlob = posixGlob.trim().replace(/^\.?\/+|\/+$/g, "");
  if (!relativeGlob) return undefined;
  return relativeGlob.startsWith("**/") ? relativeGlob : `/${relativeGlob}`;
}
