// Drives fff for fff.py: one JSON request a line on standard input, one JSON response a line back.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const [modules, basePath] = process.argv.slice(2);
const entry = createRequire(`${modules}/`).resolve("@ff-labs/fff-node");
const { FileFinder } = await import(pathToFileURL(entry));
const TIMEOUT_MS = 600_000;

function unwrap(result) {
  if (!result.ok) throw new Error(result.error);
  return result.value;
}

const finder = unwrap(FileFinder.create({ basePath }));
unwrap(await finder.waitForScan(TIMEOUT_MS));

function grep({ text, options }) {
  const start = performance.now();
  const { items } = unwrap(finder.grep(text, options));
  const ms = performance.now() - start;
  return { ms, hits: items.map((item) => [item.relativePath, item.lineNumber]) };
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const response = request.text ? grep(request) : { ready: unwrap(await finder.waitForIndexReady(TIMEOUT_MS)) };
  console.log(JSON.stringify(response));
}
finder.destroy();
