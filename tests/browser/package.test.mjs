/** The npm package, installed outside the checkout, runs the manual's example. */

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { blocksIn, promised } from "../manual/pages.mjs";
import { ROOT, serve } from "./site.mjs";
import { inChromium, routedBy } from "./suite.mjs";

const [example] = blocksIn("js", "docs/library.md");
const printed = promised(example);

const project = mkdtempSync(path.join(tmpdir(), "xdslab-"));
after(() => rmSync(project, { recursive: true }));
const run = (program, args, cwd = project) => execFileSync(program, args, { cwd, encoding: "utf8" }).trim();
const tool = (name) => path.join(ROOT, "node_modules/.bin", name);
const write = (name, text) => writeFileSync(path.join(project, name), text);

const tarball = run("npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", project], ROOT);
write("package.json", '{"type": "module"}');
run("npm", ["install", "--silent", "--offline", "--no-audit", `./${tarball}`]);

test("it runs in Node.js", () => {
  write("example.js", example);
  assert.equal(run(process.execPath, ["example.js"]), printed);
});

test("its types accept the example, and refuse a mistake", () => {
  write("typed.ts", `${example}\n// @ts-expect-error\nawait send(rules, { path: "/" });`);
  run(tool("tsc"), ["--noEmit", "--strict", "--target", "es2022", "--module", "nodenext", "typed.ts"]);
});

test("building it without Rust says what is missing", () => {
  const { status, stderr } = spawnSync(process.execPath, ["web/prepare.mjs"], { cwd: ROOT, env: { PATH: project } });
  assert.equal(status, 1);
  assert.match(String(stderr), /rustup/);
});

inChromium("through Vite, the API and the element run", async (page) => {
  write("main.js", `import "xdslab/element";\n${example}`);
  write("index.html", '<!doctype html><script type="module" src="main.js"></script><xds-lab></xds-lab>');
  run(tool("vite"), ["build", "--base", "./", "--logLevel", "error"]);
  const site = await serve(path.join(project, "dist"));
  try {
    const logged = page.waitForEvent("console", (message) => message.type() === "log");
    await page.goto(site.url);
    assert.equal((await logged).text(), printed);
    await routedBy(page, "api");
    await page.locator(".cm-content").waitFor();
  } finally {
    site.close();
  }
});
