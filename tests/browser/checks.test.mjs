/** Pinning requests, and the Checks tab, in Chromium. */

import assert from "node:assert/strict";
import { paste, send, settled, texts } from "./site.mjs";
import { button, inChromium, visit } from "./suite.mjs";

const tab = (page) => page.locator(".tab", { hasText: "Checks" });
const scenario = (page) => page.locator("xds-lab").evaluate((lab) => lab.scenario);
const checks = async (page) => (await scenario(page)).requests.filter((request) => request.expect);

async function pin(page) {
  await button(page, "Pin as a check").click();
  await button(page, "Pinned").waitFor();
}

inChromium("a pinned request fails after an edit, and can be updated or removed", async (page) => {
  await visit(page);
  assert.equal(await tab(page).count(), 0);
  await send(page, { url: "http://reviews:9080/" });
  await pin(page);
  assert.deepEqual(Object.keys((await checks(page))[0].expect).sort(), ["route", "shares", "status"]);
  await send(page, { url: "http://reviews:9080/api" });

  const { files } = await scenario(page);
  await paste(page, files[0].text.replace("weight: 75", "weight: 25"));
  await tab(page).locator(".count", { hasText: "1" }).click();
  assert.equal((await texts(page, ".mismatch"))[0], "share of reviews.default:9080 · v1: wanted 75%, got 50%");
  await page.locator(".check-row .linked").click();
  await page.locator(".verdict", { hasText: "default" }).waitFor();

  await button(page, "Update").click();
  await page.locator(".check-row.passes", { hasText: "50% to" }).waitFor();
  await button(page, "Clear").click();
  await settled(page);
  assert.equal((await scenario(page)).requests.length, 1);
  await page.locator(".check-row").getByRole("button", { name: "Remove" }).click();
  await tab(page).waitFor({ state: "detached" });
  await button(page, "Undo").click();
  await tab(page).waitFor();
});

inChromium("one action adds a check for each rule that none reaches", async (page) => {
  await visit(page);
  await pin(page);
  await tab(page).click();
  await page.getByText("Checks reach 1 of 4 rules.").waitFor();
  assert.equal(await page.locator(".gap").count(), 3);
  await button(page, "Add checks for them").click();
  await page.getByText("Checks reach all 4 rules.").waitFor();
  assert.equal(await page.locator(".check-row.passes").count(), 4);
});

inChromium("a lesson has neither the tab nor the pin", async (page) => {
  await visit(page, "#lesson=first-match");
  await page.locator(".verdict").waitFor();
  assert.equal((await tab(page).count()) + (await page.locator(".pin-check").count()), 0);
});
