/** The widget inside a real docs generator's theme. `cargo xtask test` builds the site. */

import assert from "node:assert/strict";
import path from "node:path";
import { after } from "node:test";
import { ROOT, send, serve, texts } from "./site.mjs";
import { backgroundIs, DARK, inChromium, LIGHT, rename } from "./suite.mjs";

const docs = await serve(path.join(ROOT, "docs/example-site/site"), "/handbook/");
after(docs.close);

inChromium("inline YAML runs, and typing does not set off the theme's shortcuts", async (page, requested) => {
  await page.goto(docs.url);
  assert.equal((await send(page, { url: "http://reviews/", headers: { "x-tester": "yes" } })).route, "testers");
  // MkDocs turns the page on "n" and "p".
  await rename(page, "testers", "next-people");
  assert.equal(page.url(), docs.url);
  assert.deepEqual(requested.filter((url) => !url.startsWith(docs.url)), []);
});

inChromium("a scenario file runs, and follows the theme's switch", async (page) => {
  await page.goto(`${docs.url}canary/`);
  await page.locator(".by-cluster").waitFor();
  assert.match((await texts(page, ".by-cluster .expected")).join(), /^expected 90%.*expected 10%/);
  await backgroundIs(page, LIGHT);
  await page.locator("#theme-menu").click();
  await page.getByRole("button", { name: "Dark" }).click();
  await backgroundIs(page, DARK);
});
