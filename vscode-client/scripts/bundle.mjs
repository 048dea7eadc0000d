// Writes dist/extension.js, and beside it the licenses of everything in that file.
import { build } from "esbuild";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  keepNames: true,
  platform: "node",
  // The bundle runs in the Node.js that VS Code embeds, which is older than the one that builds it.
  target: "node22",
  external: ["vscode"],
  metafile: true,
});

const libraries = new Set(
  Object.keys(metafile.inputs).flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []),
);
const licenses = [...libraries].sort().map((directory) => {
  const file = readdirSync(directory).find((name) => /^licen[cs]e/i.test(name));
  return `${directory.split("node_modules/").at(-1)}\n\n${readFileSync(`${directory}/${file}`, "utf8")}`;
});
writeFileSync("dist/LICENSES.txt", [readFileSync("../LICENSE", "utf8"), ...licenses].join("\n\n-----\n\n"));
