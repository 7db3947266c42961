/** Loads into Node one of the page's TypeScript files that imports nothing. */

import { readFileSync } from "node:fs";
import path from "node:path";
import { transform } from "esbuild";
import { ROOT } from "./site.mjs";

export async function importSource(name) {
  const { code } = await transform(readFileSync(path.join(ROOT, "web/js", name), "utf8"), { loader: "ts" });
  return import(`data:text/javascript,${encodeURIComponent(code)}`);
}
