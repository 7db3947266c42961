/** The manual outside its blocks: links lead somewhere, and commands exist. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ROOT } from "../browser/site.mjs";
import { XDSLAB } from "./desk.mjs";
import { PAGES, tokensOf } from "./pages.mjs";
import { assertParses } from "./usage.mjs";

const XTASK = path.join(path.dirname(XDSLAB), "xtask");
const metadata = ["metadata", "--no-deps", "--offline", "--format-version=1"];
const { packages } = JSON.parse(execFileSync("cargo", metadata, { cwd: ROOT, encoding: "utf8" }));

/** As GitHub makes them from headings. */
function anchorsOf(file) {
  const headings = tokensOf(file).filter(({ type }) => type === "heading");
  return headings.map(({ text }) => text.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

function linksOf({ name, tokens }) {
  const relative = tokens.filter(({ type, href }) => ["link", "image"].includes(type) && !/^[a-z]+:/.test(href));
  return relative.map(({ href }) => {
    const [target, anchor] = href.split("#");
    return { href, anchor, file: target ? path.join(ROOT, path.dirname(name), target) : path.join(ROOT, name) };
  });
}

function assertNamesTargets(command) {
  const [name, target] = [/ -p (\S+)/, / --test (\S+)/].map((option) => option.exec(command)?.[1]);
  const found = packages.filter((candidate) => candidate.name === (name ?? candidate.name));
  const targets = found.flatMap((candidate) => candidate.targets);
  assert.ok(targets.some((candidate) => candidate.name === (target ?? candidate.name)), `\`${command}\` names nothing`);
}

for (const page of PAGES) {
  test(`${page.name}: its links resolve`, () => {
    const isBroken = ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
    assert.deepEqual(linksOf(page).filter(isBroken).map(({ href }) => href), []);
  });

  test(`${page.name}: the commands in its text parse`, () => {
    for (const { text } of page.tokens.filter(({ type }) => type === "codespan")) {
      if (text.startsWith("xdslab ")) assertParses(text);
      else if (text.startsWith("cargo xtask ")) assertParses(text.replace("cargo ", ""), XTASK);
      else if (/\bcargo /.test(text)) assertNamesTargets(text);
    }
  });
}

test("the README leads to every page", () => {
  const [readme, ...pages] = PAGES;
  const linked = linksOf(readme).map(({ file }) => path.relative(ROOT, file));
  assert.deepEqual(pages.map(({ name }) => name).filter((name) => !linked.includes(name)), []);
});
