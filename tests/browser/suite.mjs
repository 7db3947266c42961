/** What the Chromium test files share: servers, a browser, and a fresh profile for each test. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { serveHost } from "./host.mjs";
import { launch, ROOT, serve, settled } from "./site.mjs";

export const site = await serve();
export const host = await serveHost(site);
host.file("example.yaml", readFileSync(path.join(ROOT, "web/example.yaml")));
const browser = await launch();
after(async () => {
  await browser.close();
  site.close();
  host.close();
});

/** `body` gets a blank page and the URLs that it has requested. No script may throw. */
export function inChromium(name, body, options = {}) {
  test(name, { timeout: 60_000 }, async (t) => {
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
    t.after(() => context.close());
    context.setDefaultTimeout(15_000);
    const [thrown, requested] = [[], []];
    context.on("weberror", (error) => thrown.push(error.error().message));
    context.on("request", (request) => requested.push(request.url()));
    await body(await context.newPage(), requested);
    assert.deepEqual(thrown, []);
  });
}

/** Waits until the shown request has gone by `route`. `scope` is a page, a frame or a widget. */
export async function routedBy(scope, route) {
  await scope.locator(".verdict", { hasText: `via route "${route}"` }).waitFor();
  await settled(scope);
}

/** Opens the playground, and waits for its editor and its first outcome. */
export async function visit(page, fragment = "") {
  await page.goto(`${site.url}${fragment}`);
  await page.locator(".cm-content").waitFor();
  await page.locator(".verdict").waitFor();
  await settled(page);
}

export function button(scope, name) {
  return scope.getByRole("button", { name, exact: true });
}

export async function openDialog(page, name) {
  await button(page, name).click();
  const dialog = page.getByRole("dialog");
  await dialog.waitFor();
  return dialog;
}

/** Types over the name of the rule in `yaml(from)`, and waits for the outcome. */
export async function rename(scope, from, to) {
  const line = scope.locator(".cm-line", { hasText: `- name: ${from}` });
  const { keyboard } = line.page();
  await line.click();
  await keyboard.press("End");
  for (let left = from.length; left > 0; left--) await keyboard.press("Backspace");
  await keyboard.type(to);
  await routedBy(scope, to);
}

export function scenarioOf(scope) {
  return scope.locator("xds-lab").first().evaluate((lab) => lab.scenario);
}

export const [LIGHT, DARK] = ["rgb(255, 255, 255)", "rgb(21, 24, 30)"];

/** Waits until the lab has this background. */
export function backgroundIs(scope, colour) {
  return scope.locator(".lab").waitForFunction((lab, wanted) => getComputedStyle(lab).backgroundColor === wanted, colour);
}
