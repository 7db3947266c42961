/** Pinning a baseline, and the Diff tab, in Chromium. */

import assert from "node:assert/strict";
import { texts } from "./site.mjs";
import { button, inChromium, visit } from "./suite.mjs";

const diffTab = (page) => page.getByRole("button", { name: "Diff", exact: true });

inChromium("the first edit offers a diff against the files as they were opened", async (page) => {
  await visit(page);
  assert.equal(await diffTab(page).count(), 0);
  assert.equal(await button(page, "What changed?").count(), 0);
  await page.locator(".cm-line", { hasText: "- name: default" }).click();
  await page.keyboard.press("End");
  await page.keyboard.type("s");
  await button(page, "What changed?").click();
  await page.locator(".diff-verdict", { hasText: "No request changes its route: proven." }).waitFor();

  await page.locator(".cm-line", { hasText: "weight: 25" }).click();
  await page.keyboard.press("End");
  await page.keyboard.type("0");
  await page.locator(".difference", { hasText: "reviews · v1 from 75% to 23.1%, reviews · v2 from 25% to 76.9%" }).waitFor();
  assert.equal((await texts(page, ".change")).length, 1);
  await page.locator("button.hunk", { hasText: "weight: 250" }).waitFor();
  await page.locator(".change").getByRole("button", { name: "Try it" }).click();
  await page.locator(".verdict", { hasText: "default" }).waitFor();
});

inChromium("Config pins the files as they are, and the tab drops them", async (page) => {
  await visit(page);
  await button(page, "Config").click();
  await button(page, "Pin as baseline, to diff").click();
  await page.locator(".diff-verdict", { hasText: "The files are the baseline" }).waitFor();
  await button(page, "Drop baseline").click();
  await diffTab(page).waitFor({ state: "detached" });
});

inChromium("a broken document is not taken for a deleted one", async (page) => {
  await visit(page);
  await page.locator(".cm-line", { hasText: "weight: 25" }).click();
  await page.keyboard.press("End");
  await page.keyboard.type("0: [");
  await page.locator(".stale-mark").waitFor();
  await button(page, "What changed?").click();
  await page.locator(".diff-verdict", { hasText: "Mend the YAML" }).waitFor();
  await page.locator(".cm-content").focus();
  for (const key of Array(3).fill("Backspace")) await page.keyboard.press(key);
  await page.locator(".difference", { hasText: "from 25% to 76.9%" }).waitFor();
});
