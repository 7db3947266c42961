/** What a visit downloads and when, and how the lab carries on as it moves, in Chromium. */

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { mesh } from "../bench/mesh.mjs";
import { encode, scenario, yaml } from "./links.mjs";
import { causing, paste, ROOT, send, xdslab } from "./site.mjs";
import { importSource } from "./source-module.mjs";
import { inChromium, rename, routedBy, scenarioOf, site, visit } from "./suite.mjs";

const DIST = path.join(ROOT, "dist");
const REST = "**/xdslab_rest.wasm";
const names = (requested) => requested.map((url) => url.replace(/#.*/, "").replace(/.*\//, "")).toSorted();

/** Holds back the rest of the wasm until the returned function is called. */
async function holdRest(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(REST, (route) => released.then(() => route.continue()));
  return release;
}

async function endOfLine(page, text) {
  await page.locator(".cm-line", { hasText: text }).last().click();
  await page.keyboard.press("End");
}

inChromium("a first visit draws and proves all with the first load alone", async (page, requested) => {
  await visit(page);
  await page.waitForTimeout(1500);
  const first = ["", "editor.js", "page.css", "runtime.js", "worker.js", "xdslab.js", "xdslab_first.wasm"];
  assert.deepEqual(names(requested).filter((name) => name !== "icon.svg"), first);
  await Promise.all([page.waitForRequest(REST), page.locator(".cm-content").hover()]);
});

inChromium("all but the page comes from one release's folder", async (page, requested) => {
  await visit(page, "#lesson=first-match");
  await Promise.all([page.waitForResponse("**/schema.json"), page.locator(".cm-content").click()]);
  const folders = new Set(requested.slice(1).map((url) => url.slice(site.url.length).split("/")[0]));
  assert.deepEqual([...folders], readdirSync(DIST).filter((name) => name.startsWith("release-")));
});

test("the two parts make the whole module", async () => {
  const [folder] = readdirSync(DIST).filter((name) => name.startsWith("release-"));
  const [first, rest, whole] = ["first", "rest", "bg"].map((name) => readFileSync(path.join(DIST, folder, `xdslab_${name}.wasm`)));
  const { join } = await importSource("parts.ts");
  assert.ok(first.length < whole.length);
  assert.ok(whole.equals(join(first, rest)));
});

test("a release's folder is named after all that it holds", () => {
  const [folder] = readdirSync(DIST).filter((name) => name.startsWith("release-"));
  const hash = createHash("sha256");
  const digest = (name) => {
    const entries = readdirSync(path.join(DIST, folder, name), { withFileTypes: true });
    for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      const inner = path.posix.join(name, entry.name);
      if (entry.isDirectory()) digest(inner);
      else hash.update(inner).update(createHash("sha256").update(readFileSync(path.join(DIST, folder, inner))).digest());
    }
  };
  digest("");
  assert.equal(folder, `release-${hash.digest("hex").slice(0, 12)}`);
  assert.ok(readFileSync(path.join(DIST, "xdslab.js"), "utf8").includes(`./${folder}/runtime.js`));
});

inChromium("an edit that needs the rest waits for it, and the last good version still stands", async (page) => {
  const release = await holdRest(page);
  await visit(page);
  await endOfLine(page, "weight: 75");
  await page.keyboard.type(": [");
  await causing(page, "xdslab-change", release);
  await page.locator(".request-pane.stale").waitFor();
  await routedBy(page, "api");
});

inChromium("if the rest does not load, the page says so, and the next edit tries again", async (page) => {
  await page.route(REST, (route) => route.fulfill({ status: 503 }));
  await page.goto(`${site.url}#${encode(scenario("linked"))}`);
  await page.getByRole("alert").getByText(/the rest of xdslab did not load: .* answered 503/).waitFor();
  await page.unroute(REST);
  await rename(page, "linked", "again");
  assert.equal((await scenarioOf(page)).files[0].text, yaml("again"));
});

inChromium("a lab that has moved between threads answers as a new one does", async (page) => {
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message, ...more) {
      window.hasMoved ||= Boolean(message.memory);
      postMessage.call(this, message, ...more);
    };
  });
  await visit(page);
  await endOfLine(page, "weight: 75");
  while (!(await page.evaluate(() => window.hasMoved))) {
    for (const key of ["Backspace", "0"]) await causing(page, "xdslab-change", () => page.keyboard.press(key));
  }
  const burst = await send(page, { url: "http://reviews:9080/", count: 1000 });
  const typed = await scenarioOf(page);
  assert.ok(typed.files[0].text.includes("weight: 70"));
  assert.deepEqual(burst, JSON.parse(xdslab(["test", "-", "-o", "json"], JSON.stringify(typed))).results.at(-1));
});

inChromium("typing in a long text is kept, whether a pause or another page follows", async (page) => {
  const text = `# 한글 😀\n${mesh(60)}`;
  await visit(page);
  await paste(page, text);
  await page.keyboard.type("# one");
  await page.waitForTimeout(1500);
  await page.reload();
  await page.locator(".cm-content").click();
  assert.equal((await scenarioOf(page)).files[0].text, `${text}# one`);

  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type(" two");
  await page.waitForFunction(() => document.querySelector("xds-lab").scenario.files[0].text.endsWith(" two"));
  await page.evaluate(() => (location.hash = "#lesson=first-match"));
  await page.locator(".lesson").waitFor();
  await page.goBack();
  await page.locator(".lesson").waitFor({ state: "detached" });
  assert.equal((await scenarioOf(page)).files[0].text, `${text}# one two`);
});
