/** Fates and the common questions, in Chromium. */

import assert from "node:assert/strict";
import { button, inChromium, visit } from "./suite.mjs";

inChromium("a common question opens on the fate that answers it", async (page) => {
  await visit(page);
  await button(page, "Learn").click();
  await page.getByRole("heading", { name: "Common questions" }).waitFor();
  await page.locator(".menu-entry", { hasText: "Where did my delegated route go?" }).click();
  await page.locator(".described", { hasText: 'Rule 1 "orders": dropped from a delegate' }).first().waitFor();
});

inChromium("a short host tells what it means", async (page) => {
  await visit(page, "#example=q14-short-host");
  const title = await page.locator(".name-hint").first().getAttribute("title");
  assert.equal(title, '"reviews" means reviews.default.svc.cluster.local');
});
