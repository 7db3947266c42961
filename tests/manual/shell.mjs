/** Runs the manual's `sh` and `console` blocks. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { ROOT } from "../browser/site.mjs";

const INSTALL_TESTS = readdirSync(path.join(ROOT, "tests/install"))
  .map((name) => readFileSync(path.join(ROOT, "tests/install", name), "utf8"))
  .join("\n");

/** `cargo xtask test` makes it, to build the example site. */
export const MKDOCS = path.join(ROOT, ".tools/mkdocs/bin");

/** A line that compiles the project is run by tests/install, where it must stand word for word. */
function isRunElsewhere(line) {
  const command = line.replace(/\s+#.*/, "");
  if (!/^(cargo|npm) /.test(command)) return false;
  const isRun = command === "cargo xtask test" || INSTALL_TESTS.includes(`= \`${command}\`;`);
  assert.ok(isRun, `no test in tests/install runs \`${command}\``);
  return true;
}

/** So that an example's request can reach only the example's own server. */
async function assertPortsAreFree(script) {
  for (const [, host, port] of script.matchAll(/\b(127(?:\.\d+){3})[: ](\d+)/g)) {
    const server = createServer().listen(Number(port), host);
    await once(server, "listening");
    await once(server.close(), "close");
  }
}

export async function runScript({ text, desk, t }) {
  const script = text.split("\n").filter((line) => !isRunElsewhere(line)).join("\n");
  if (/^envoy /m.test(script) && process.env.CI !== "true" && !(await desk.run("command -v envoy || true"))) {
    return t.skip("no `envoy` is on the PATH or at $ENVOY");
  }
  if (/^pip /m.test(script)) assert.ok(existsSync(MKDOCS), `pip would install outside ${MKDOCS}`);
  if (script.includes("docs/example-site")) {
    const filter = (name) => name !== path.join(ROOT, "docs/example-site/site");
    for (const name of ["docs/example-site", "dist"]) cpSync(path.join(ROOT, name), desk.path(name), { recursive: true, filter });
  }
  await assertPortsAreFree(script);
  await desk.run(script);
}

/** Each `$ command` must print what follows it, where a line of `…` stands for any lines. */
export async function runSession({ text, desk }) {
  const [before, ...turns] = text.split(/^\$ /m);
  assert.equal(before, "", "a console block starts with `$ `");
  for (const turn of turns) {
    const [command, ...shown] = turn.trimEnd().split("\n");
    const output = await desk.run(command, { status: Number(/# exits with (\d)$/.exec(command)?.[1] ?? 0) });
    const pattern = shown.map((line) => (line === "…" ? "(?:.*\n)+" : `${line.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")}\n`));
    assert.ok(new RegExp(`^${pattern.join("")}$`).test(output && `${output}\n`), `\`${command}\` printed:\n${output}`);
  }
}
