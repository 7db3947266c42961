/** Runs every fenced block of the manual. One that no runner takes is a failure. */

import assert from "node:assert/strict";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ROOT } from "../browser/site.mjs";
import { Desk, XDSLAB } from "./desk.mjs";
import { PAGES, promised } from "./pages.mjs";
import { MKDOCS, runScript, runSession } from "./shell.mjs";
import { assertParses } from "./usage.mjs";
import { applyCss, enforcePolicy, runPageScript, showHtml } from "./web.mjs";
import { loadYaml } from "./yaml.mjs";

/** A block goes to the first runner whose language it has, and whose pattern it matches. */
const RUNNERS = [
  ["sh", /^/, runScript],
  ["console", /^/, runSession],
  ["yaml", /^/, loadYaml],
  ["html", /^/, showHtml],
  ["css", /^/, applyCss],
  ["js", /\bdocument\./, runPageScript],
  ["js", /^/, runInNode],
  // tests/install/crate.test.mjs compiles and runs each.
  ["rust", /^fn main/m, ({ text }) => promised(text)],
  ["", /^xdslab /, ({ text }) => text.split(/\n(?! )/).forEach((synopsis) => assertParses(synopsis))],
  ["", /^default-src /, enforcePolicy],
  ["", /──►/, checkDiagram],
];

async function runInNode({ text, desk }) {
  mkdirSync(desk.path("node_modules"));
  symlinkSync(ROOT, desk.path("node_modules/xdslab"));
  desk.write("example.mjs", text);
  assert.equal(await desk.run("node example.mjs"), promised(text));
}

/** What an arrow points at is a crate. */
function checkDiagram({ text }) {
  for (const [, name] of text.matchAll(/──► (\w+)/g)) {
    assert.ok([name, `crates/${name}`].some((folder) => existsSync(path.join(ROOT, folder, "Cargo.toml"))), name);
  }
}

async function run({ language, text }, t) {
  const runner = RUNNERS.find(([wanted, pattern]) => wanted === language && pattern.test(text));
  assert.ok(runner, "tests/manual has no runner for this block");
  const envoy = process.env.ENVOY ? [path.dirname(path.resolve(process.env.ENVOY))] : [];
  const desk = new Desk([path.dirname(XDSLAB), MKDOCS, ...envoy], { no_proxy: "127.0.0.1" });
  t.after(() => desk.remove());
  await runner[2]({ text, desk, t });
}

for (const { name, blocks } of PAGES) {
  for (const block of blocks) test(`${name}: ${block.text.split("\n")[0]}`, { timeout: 120_000 }, (t) => run(block, t));
}

test("a block that is wrong, or of an unknown kind, fails", async (t) => {
  for (const [language, text, cause] of [
    ["python", "print(1)", /no runner/],
    ["", "kubectl get pods", /no runner/],
    ["", "xdslab analyze -f … [-o json|xml]", /invalid value 'xml'/],
    ["sh", "xdslab analyze -f gone.yaml\ntrue", /exited with 2/],
    ["sh", "cargo install xdslab", /no test in tests\/install/],
    ["console", "$ xdslab request http://reviews/ -f mesh\n404\n…", /printed:\n200/],
    ["yaml", "colour: red", /no scenario/],
    ["yaml", "version: 1\nfiles: [mesh]\nrequests: [{url: 'http://reviews/', expect: {status: 404}}]", /exited with 1/],
    ["js", "console.log(1);\n// Prints: 2", /'1' !== '2'/],
    ["css", "xds-lab { --xdslab-acent: red }", /changes nothing/],
  ]) {
    await assert.rejects(run({ language, text }, t), cause);
  }
});
