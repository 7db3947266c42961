/** Envoy's own configuration, into the page and out of it. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dropFile, largeDump } from "./large-dump.mjs";
import { causing, paste, send, settled, texts } from "./site.mjs";
import { button, inChromium, visit } from "./suite.mjs";

async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await file.path(), "utf8");
}

inChromium("a downloaded dump routes as the YAML did, and has counters", async (page) => {
  await visit(page, "");
  await button(page, "Config").click();
  assert.match(await download(page, "Bootstrap for a real Envoy"), /static_resources/);
  await paste(page, await download(page, "Config dump (JSON)"));
  const result = await send(page, { url: "http://reviews:9080/flaky" });
  assert.equal(result.cluster, "outbound|9080|broken|reviews.default.svc.cluster.local");

  await button(page, "Stats").click();
  const totals = page.locator(".stats dl div", { hasText: "upstream_rq_total" });
  await totals.first().waitFor();
  assert.deepEqual(await totals.locator("dd").allTextContents(), ["1", "1"]);
  await button(page, "Reset").click();
  await totals.first().waitFor({ state: "detached" });
});

inChromium("a dump too large to edit opens read-only, in place of the example", async (page) => {
  await visit(page, "");
  await causing(page, "xdslab-change", await dropFile(page, "dump.json", largeDump(6_000_000)));
  await settled(page);
  assert.match((await texts(page, ".banner"))[0], /read-only/);
  assert.equal(await page.locator('.count[data-level="error"]').count(), 0);
  const result = await send(page, { url: "http://copy7/api", headers: { "end-user": "jason" } });
  assert.equal(result.cluster, "outbound|80|v2|copy7.default.svc.cluster.local");
});
