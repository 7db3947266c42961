/** Loads each of the manual's YAML blocks as what it is. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { ROOT } from "../browser/site.mjs";
import { fileName } from "./pages.mjs";

export async function loadYaml({ text, desk }) {
  const name = fileName(text) ?? "unnamed.yaml";
  desk.write(name, `${text}\n`);
  if (/^version: /m.test(text)) {
    await desk.run(`xdslab test ${name}`);
  } else if (/^apiVersion: /m.test(text)) {
    assert.doesNotMatch(await desk.run(`xdslab analyze --failure-threshold warning -f ${name}`), /\[syntax\]/);
  } else if (name === ".gitlab-ci.yml") {
    await desk.run(/^ {2}script: (.*)/m.exec(text)[1]);
    assert.match(readFileSync(desk.path(/junit: ([\w.]+)/.exec(text)[1]), "utf8"), /<testsuite .*failures="0"/);
  } else {
    const settings = readFileSync(path.join(ROOT, "docs/example-site/mkdocs.yml"), "utf8").replace(/^ *#.*\n/gm, "");
    assert.ok(settings.includes(`\n${text}\n`), "it is no scenario, manifest, GitLab job or part of mkdocs.yml");
  }
}
