/** Both sidecars, istioctl's views and the reference, in Chromium. */

import assert from "node:assert/strict";
import { settled, texts } from "./site.mjs";
import { button, inChromium, openDialog, visit } from "./suite.mjs";

inChromium("the strip of hops chooses whose chain, trace and description are shown", async (page) => {
  await visit(page);
  const strip = page.getByRole("navigation", { name: "Proxies on the way" });
  assert.deepEqual(await texts(strip, ".hop-link"), ["mTLS →"]);
  await strip.getByRole("button", { name: /^reviews-v1/ }).click();
  await page.locator(".card.taken", { hasText: "virtualInbound" }).waitFor();
  assert.match((await texts(page, ".trace"))[0], /spiffe:\/\/cluster.local\/ns\/default\/sa\/client/);
  await button(page, "Config").click();
  await button(page, "Describe the pod").click();
  await page.locator(".described tr", { hasText: "Pod default/reviews-v1" }).waitFor();
});

inChromium("a table takes istioctl's filters, and says which it has", async (page) => {
  await visit(page);
  await button(page, "Config").click();
  await button(page, "istioctl's tables").click();
  await page.getByLabel("Table", { exact: true }).selectOption("cluster");
  await page.getByLabel("Filters").fill("--subset v2");
  await page.locator(".summary tbody:has(tr:only-child)", { hasText: "v2" }).waitFor();
  await page.getByLabel("Filters").fill("--name 80");
  await page.getByRole("alert").getByText("--fqdn").waitFor();
});

inChromium("a row of the reference opens its example", async (page) => {
  await visit(page);
  const dialog = await openDialog(page, "Learn");
  await dialog.getByRole("button", { name: /^Reference/ }).click();
  await dialog.locator("tr", { hasText: "no healthy endpoint" }).getByRole("link").click();
  await page.locator(".verdict", { hasText: "UH" }).waitFor();
  await settled(page);
  assert.equal(new URL(page.url()).hash, "#example=broken-links");
  assert.equal(await dialog.isVisible(), false);
});
