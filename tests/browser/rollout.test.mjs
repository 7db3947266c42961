/** Watching a change roll out, in Chromium. */

import assert from "node:assert/strict";
import { deflateRawSync } from "node:zlib";
import { paste, settled, texts } from "./site.mjs";
import { button, inChromium, scenarioOf, visit } from "./suite.mjs";

/** Routes to the last of `subsets`. */
const mesh = (...subsets) => `apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: reviews}
spec:
  hosts: [reviews]
  http:
  - route: [{destination: {host: reviews, subset: ${subsets.at(-1)}}}]
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: reviews}
spec:
  host: reviews
  subsets: [${subsets.map((name) => `{name: ${name}, labels: {version: ${name}}}`).join(", ")}]
`;
const files = (...subsets) => [{ name: "mesh.yaml", text: mesh(...subsets) }];
const before = { version: 1, files: files("v1"), requests: [{ url: "http://reviews/" }] };
const change = { ...before, baseline: before.files, files: files("v1", "v2"), view: { tab: "rollout" } };
const link = (scenario) => `#v1.${deflateRawSync(JSON.stringify(scenario)).toString("base64url")}`;

const rolledOut = (page) => page.locator('.rollout[aria-busy="false"] .diagram svg').waitFor({ timeout: 40_000 });
const says = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const slider = (page) => page.getByRole("slider", { name: "Instant" });

inChromium("scrubbing into the NC window shows its trace, and the views at that instant", async (page) => {
  await visit(page, link(before));
  assert.equal(await button(page, "Rollout").count(), 0);
  await paste(page, mesh("v1", "v2"));
  await button(page, "What changed?").click();
  await button(page, "Roll out this change").click();
  await rolledOut(page);
  assert.match((await texts(page, ".window")).join(), /^✗ 503 NC: no such cluster, for \d+ ms from \d+ ms$/);
  assert.deepEqual((await texts(page, ".arrow-name")).map((it) => it.slice(0, 3)), ["app", "CDS", "EDS", "LDS", "RDS", "EDS"]);

  const { x, y, width } = await page.locator(".failing").boundingBox();
  await page.mouse.move(x - 200, y + 50);
  await page.mouse.down();
  await page.mouse.move(x + width * 0.8, y + 50, { steps: 4 });
  await page.mouse.up();
  await says(page, ".verdict", /503.*NC/);
  await says(page, ".trace .step.failed", /v2/);
  await says(page, ".proxy-status tr", /client.*STALE/);

  await button(page, "Chain").click();
  await page.locator(".chain .card.missing").first().waitFor();
  await button(page, "Config").click();
  await button(page, "Stats").click();
  await says(page, ".stats dt", "no_cluster");
  await button(page, "Back to the files").click();
  await says(page, ".verdict", /200.*v2/);
  assert.equal(await page.locator(".transport").count(), 0);
});

inChromium("the keyboard goes from request to request, and a link holds the instant", async (page) => {
  await visit(page, link({ ...change, view: { tab: "rollout", at: "100ms" } }));
  await rolledOut(page);
  await says(page, ".verdict", /200.*v1/);
  await page.locator(".window").click();
  await says(page, ".verdict", /503/);
  await slider(page).press("ArrowLeft");
  await says(page, ".verdict", /200.*v1/);
  await slider(page).press("End");
  await says(page, ".verdict", /200.*v2/);
  assert.equal((await scenarioOf(page)).view.at, "2s");
});

inChromium("a longer delay widens the window, and the safe order closes it", async (page) => {
  await visit(page, link(change));
  await rolledOut(page);
  const length = async () => Number((await texts(page, ".window"))[0].match(/for (\d+) ms/)[1]);
  const warming = page.locator(".delay", { has: page.getByText("warming", { exact: true }) }).locator("input");
  const [usual, delay] = [await length(), Number(await warming.inputValue())];
  await warming.fill(String(delay + 50));
  await warming.press("Enter");
  await says(page, ".window", `for ${usual + 50} ms`);
  await rolledOut(page);

  const download = page.waitForEvent("download");
  await page.locator(".order").getByRole("button", { name: /^Download/ }).first().click();
  assert.match((await download).suggestedFilename(), /\.yaml$/);
  await button(page, "Run this plan").click();
  await says(page, ".rollout-verdict", /^None of .* failed/);
  await button(page, "Undo").click();
  await says(page, ".window", "NC");
});

inChromium(
  "on a phone it fits, a tap scrubs, and with reduced motion playing jumps from event to event",
  async (page) => {
    await visit(page, link(change));
    await rolledOut(page);
    await button(page, "Play").click();
    await says(page, ".instant b", /^500 ms$/);
    await button(page, "Pause").click();
    await slider(page).scrollIntoViewIfNeeded();
    const { x, y, width } = await page.locator(".failing").boundingBox();
    await page.touchscreen.tap(x + width / 2, y + 50);
    await says(page, ".verdict", /503/);
    await settled(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  },
  { viewport: { width: 360, height: 740 }, hasTouch: true, reducedMotion: "reduce" },
);

inChromium("an edit is rolled out under a request that meets it, not one that always fails", async (page) => {
  await visit(page, link({ ...change, requests: [{ url: "http://nowhere/" }] }));
  await rolledOut(page);
  await says(page, ".rollout .window", /NC/);
  assert.deepEqual(await page.locator(".rollout .traffic li").allTextContents(), ["http://reviews.default.svc.cluster.local/"]);
});
