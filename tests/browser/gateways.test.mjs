/** Gateways, policy and callers, in Chromium. */

import assert from "node:assert/strict";
import { fixture, paste, send, texts } from "./site.mjs";
import { button, inChromium, visit } from "./suite.mjs";

async function openShop(page) {
  await visit(page);
  await paste(page, fixture("shop.yaml"));
}

inChromium("a request goes from outside through a gateway and a sidecar to a 403 and its policy", async (page) => {
  await openShop(page);
  const result = await send(page, { url: "https://shop.example.com/admin" });
  assert.deepEqual(result.hops.map(({ status }) => status), [403, 403]);
  const [gateway, server] = await texts(page, ".hop");
  assert.match(gateway, /ingressgateway/);
  assert.match(server, /^! shop-v1/);
  assert.deepEqual(await texts(page, ".hop-link"), ["mTLS →"]);
  assert.match((await texts(page, ".verdict"))[0], /no-admin/);
  await page.locator(".graph .secret").first().waitFor();
  await page.locator(".diagnosis .cause").click();
  await page.locator(".cm-line.line-lit", { hasText: "/admin" }).waitFor();
});

inChromium("SNI is an input of its own", async (page) => {
  await openShop(page);
  await page.getByLabel("URL", { exact: true }).fill("https://shop.example.com/");
  await page.getByLabel("SNI").fill("other.example.com");
  const result = await send(page, { url: "https://shop.example.com/" });
  assert.equal(result.details, "filter_chain_not_found");
});

inChromium("callers are compared side by side, and one is chosen", async (page) => {
  await openShop(page);
  await send(page, { url: "https://shop.example.com/" });
  await page.getByLabel("The pod that sends").selectOption({ label: "compare callers" });
  await page.locator(".caller", { hasText: /outside, via.*shop-v1/ }).waitFor();
  await page.locator(".caller", { hasText: "from shop-v1" }).click();
  await page.locator(".verdict", { hasText: "203.0.113.10" }).waitFor();
});

inChromium("an EnvoyFilter's patch is shown as a diff", async (page) => {
  await visit(page, "#example=envoy-filter");
  await button(page, "Config").click();
  await button(page, "What applied").click();
  await page.locator(".described .added").first().waitFor();
});
