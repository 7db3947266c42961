import assert from "node:assert/strict";
import { after, test } from "node:test";
import { causing, fixture, launch, open, paste, send, serve, settled, texts, xdslab } from "./site.mjs";

const site = await serve();
const browser = await launch();
after(async () => {
  await browser.close();
  site.close();
});

const LAB = fixture("lab.md");
const JASON = { url: "http://reviews:9080/api/list", headers: { "end-user": "jason" } };

/** A test of a fresh page that has the lab pasted in, and must end with a clean console. */
function onPage(name, body, options) {
  test(name, { timeout: 60_000 }, async () => {
    const { page, errors } = await open(browser, site.url, options);
    await paste(page, LAB);
    await body(page);
    assert.deepEqual(errors, []);
    await page.context().close();
  });
}

const verdict = async (page) => (await texts(page, ".verdict"))[0];
const card = (page, title) => page.locator(".card", { has: page.locator(".title", { hasText: title }) });
const line = (page, text) => page.locator(".cm-line", { hasText: text }).first();

onPage("the earlier rule wins, and the trace says why", async (page) => {
  assert.match(await verdict(page), /^200 via route "api" → reviews · v1 → reviews-v1-[01]$/);
  assert.deepEqual(await texts(page, ".step.missed .text"), [
    'header end-user is missing, wanted "jason"',
  ]);

  await send(page, JASON);
  assert.match(await verdict(page), /^200 via route "jason" → reviews · v2 → reviews-v2-[01]$/);
  assert.deepEqual(await texts(page, ".step.not-tried .label"), ["2 api", "3 flaky", "4 default"]);
  const lit = await texts(page, ".card.taken .title");
  assert.deepEqual(lit.slice(0, 4), [":9080", "reviews:9080", "1 jason", "reviews · v2"]);
});

onPage("a failing app is tried four times", async (page) => {
  const result = await send(page, { url: "http://reviews:9080/flaky" });
  assert.equal(result.attempts, 4);
  assert.match(await verdict(page), /^503 via route "flaky".*4 attempts.*URX: out of retries/);
  assert.equal(await page.locator(".step .timeline").count(), 4);
});

onPage("a pod can be made to refuse", async (page) => {
  for (const pod of ["reviews-v1-0", "reviews-v1-1"]) {
    await card(page, pod).click();
    await causing(page, "xdslab-result", () => page.getByLabel("How this app answers").selectOption("refuse"));
  }
  assert.match(await verdict(page), /^503 .*UF: could not connect/);
});

onPage("a long burst shows its progress, and Stop ends it", async (page) => {
  await page.locator("xds-lab").evaluate((lab) => {
    lab.scenario = { ...lab.scenario, requests: [{ url: "http://reviews:9080/", count: 10_000_000 }] };
  });
  const progress = page.getByRole("progressbar", { name: "Requests sent" });
  await progress.and(page.locator(':not([value="101"])')).waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  await settled(page);
  assert.equal(await progress.count(), 0);
  assert.equal(await page.locator("xds-lab").evaluate((lab) => lab.scenario.requests), undefined);
  await page.locator(".notice", { hasText: "Stopped" }).getByRole("button", { name: "Undo" }).click();
  await progress.waitFor();
});

onPage("a burst says how many were retried", async (page) => {
  await page.locator("xds-lab").evaluate((lab) => {
    lab.scenario = { ...lab.scenario, upstreams: { "default/reviews-broken": "status:503" } };
  });
  await send(page, { url: "http://reviews:9080/flaky", count: 100 });
  assert.match((await texts(page, ".bars .caveat"))[0], /^Retried: 100\./);
  assert.deepEqual(await texts(page, ".by-cluster .expected"), ["expected 100%"]);
});

onPage("a burst whose first request succeeds leads from a failure to its line and its trace", async (page) => {
  await paste(page, `apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: shop}
spec:
  hosts: [shop]
  http:
  - route: [{destination: {host: shop}}]
    fault: {abort: {httpStatus: 418, percentage: {value: 1}}}
`);
  await send(page, { url: "http://shop/", count: 1000 });
  assert.match(await page.locator(".one-failure").textContent(), /^One that failed: 418/);
  assert.match(await page.locator(".diagnosis").textContent(), /abort 1% of these requests.*line 8/);
  await page.locator(".failed-trace > summary").click();
  await page.locator(".failed-trace").getByText("injects an abort with 418").waitFor();
});

onPage("a burst tallies as the native command does, for each seed", async (page) => {
  const burst = { url: "http://reviews:9080/", count: 10_000 };
  const native = (seed) => {
    const requests = [{ url: JASON.url }, burst];
    const scenario = { version: 1, seed, files: [{ name: "lab.md", text: LAB }], requests };
    return JSON.parse(xdslab(["test", "-", "-o", "json"], JSON.stringify(scenario))).results[1];
  };
  const tallies = ({ clusters, apps }) => ({ clusters, apps });
  const shown = () => texts(page, ".by-cluster .tally b");
  const spelt = ({ clusters }) => Object.values(clusters).map((count) => count.toLocaleString("en"));

  assert.deepEqual(tallies(await send(page, burst)), tallies(native(1)));
  assert.deepEqual(await shown(), spelt(native(1)));
  assert.deepEqual(await texts(page, ".by-cluster .expected"), ["expected 75%: 7,388–7,611", "expected 25%: 2,389–2,612"]);
  assert.equal(await page.locator(".by-pod .bar").count(), 4);

  await causing(page, "xdslab-result", () => page.getByRole("textbox", { name: "Seed" }).fill("7"));
  await settled(page);
  assert.deepEqual(await shown(), spelt(native(7)));
  assert.notDeepEqual(spelt(native(7)), spelt(native(1)));
});

onPage("a catch-all on top leaves three ghosts", async (page) => {
  const rule = LAB.slice(LAB.indexOf("  - name: default"), LAB.indexOf("---"));
  await paste(page, LAB.replace(rule, "").replace("  - name: jason", `${rule}  - name: jason`));
  await send(page, JASON);
  assert.match(await verdict(page), /via route "default"/);
  assert.deepEqual(await texts(page, ".card.dropped .title"), ["jason", "api", "flaky"]);
  await card(page, "jason").click();
  assert.match((await texts(page, ".inspector"))[0], /default.*every request/);
});

onPage("broken links name their flag", async (page) => {
  await paste(page, LAB.replace("subset: v1}", "subset: v3}"));
  assert.match(await verdict(page), /^503 .*NC: no such cluster/);
  assert.deepEqual(await texts(page, ".card.missing .detail"), ["NC: no such cluster"]);
  assert.equal(await page.locator(".edge.broken").count(), 1);

  await page.getByRole("button", { name: "assumed", exact: true }).click();
  await causing(page, "xdslab-change", () => page.getByRole("button", { name: "Edit a copy" }).click());
  await page.getByRole("button", { name: /^mesh.yaml/ }).click();
  await paste(page, LAB.replace("{version: v1}", "{version: one}"));
  assert.match(await verdict(page), /^503 .*UH: no healthy endpoint/);
  assert.match((await texts(page, ".card.missing .title"))[0], /^UH/);
});

onPage("broken text keeps the last good graph, marked stale", async (page) => {
  await paste(page, LAB.replace("{prefix: /api}", "{prefix: /api"));
  assert.equal(await page.locator(".stale-mark").count(), 1);
  assert.equal(await page.locator('.remark[data-level="error"]').count(), 1);
  assert.equal(await card(page, "2 api").count(), 1);
  await paste(page, LAB);
  assert.equal(await page.locator(".stale-mark").count(), 0);
});

onPage("pointing at one view lights the others", async (page) => {
  await line(page, "end-user").hover();
  assert.deepEqual(await texts(page, ".card.lit .title"), ["1 jason"]);
  assert.deepEqual(await texts(page, ".step.lit .label"), ["1 jason"]);

  await card(page, "2 api").click();
  assert.equal((await texts(page, ".line-lit"))[0], "- name: api");
  await page.getByRole("button", { name: "Show JSON" }).click();
  await page.locator(".json-line.lit", { hasText: '"prefix": "/api"' }).waitFor();

  await page.locator(".step", { hasText: "3 flaky" }).hover();
  await page.locator(".json-line.lit", { hasText: '"num_retries": 3' }).waitFor();

  await page.locator(".json-line", { hasText: '"timeout": "2s"' }).hover();
  assert.deepEqual(await texts(page, ".line-lit"), ["timeout: 2s"]);
  assert.deepEqual(await texts(page, ".entry.lit"), ["3 flaky"]);
  assert.deepEqual(await texts(page, ".step.lit .label"), ["3 flaky"]);
});

onPage(
  "a phone gets the lit path as a list, with nothing off screen",
  async (page) => {
    assert.equal(await page.locator(".chain-list .card.taken").count(), 5);
    await send(page, { url: "http://reviews:9080/", count: 100 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  },
  { viewport: { width: 360, height: 740 } },
);
