/** Finding one's way in a mesh that is too large to draw, in Chromium. */

import assert from "node:assert/strict";
import { encode, yaml } from "./links.mjs";
import { causing, send, texts } from "./site.mjs";
import { button, inChromium, rename, routedBy, visit } from "./suite.mjs";

/** One line a resource, so that a test can put the cursor in any of them. */
function mesh(count) {
  const head = (kind, name, namespace) => `kind: ${kind}, metadata: {name: ${name}, namespace: ${namespace}`;
  const pod = (name, app, namespace) =>
    `{apiVersion: v1, ${head("Pod", name, namespace)}, labels: {app: ${app}, security.istio.io/tlsMode: istio}}, spec: {containers: [{name: app}]}}`;
  const service = (index) => {
    const [name, team] = [`svc-${index}`, `team-${Math.floor(index / 20)}`];
    return [
      `{apiVersion: v1, ${head("Service", name, team)}}, spec: {selector: {app: ${name}}, ports: [{name: http, port: 8080}]}}`,
      `{apiVersion: networking.istio.io/v1, ${head("VirtualService", name, team)}}, spec: {hosts: [${name}], http: [` +
        `{name: api, match: [{uri: {prefix: /api}}], route: [{destination: {host: ${name}}}]}, {name: rest, route: [{destination: {host: ${name}}}]}]}}`,
      ...["a", "b", "c"].map((replica) => pod(`${name}-${replica}`, name, team)),
    ];
  };
  const services = Array.from({ length: count }, (_, index) => service(index));
  const text = [pod("client", "client", "default"), ...services.flat()].join("\n---\n");
  const requests = [{ url: "http://svc-55.team-2:8080/" }];
  return { version: 1, assume: false, from: "default/client", files: [{ name: "mesh.yaml", text }], requests };
}

const openMesh = (page) => visit(page, `#${encode(mesh(60))}`);
const hosts = (page) => texts(page, ".card.host .title");
const says = (page, text) => page.locator(".chain-bar [role=status]").getByText(text, { exact: true }).waitFor();
const graphBox = (page) => page.locator(".graph").boundingBox();

/** By less than is drawn at once, and with time to draw, so that no row is passed over. */
function scrollOn(scroller) {
  return scroller.evaluate(async (it) => {
    it.scrollBy(0, 600);
    for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
  });
}

async function unfold(page) {
  await openMesh(page);
  await button(page, "Show the rest of the mesh (59 more)").click();
  await says(page, "1–25 of 60 services");
}

inChromium("a small mesh has none of these controls", async (page) => {
  await visit(page);
  assert.equal(await page.locator(".chain-bar, .viewport, .control, .picker, .spacer").count(), 0);
});

inChromium("the chain opens on the request, and follows the cursor and the search", async (page) => {
  await openMesh(page);
  assert.deepEqual(await hosts(page), ["svc-55.team-2:8080"]);
  await page.locator(".cm-line", { hasText: "name: svc-1-b," }).click({ position: { x: 20, y: 8 } });
  await page.locator(".card.lit", { hasText: "svc-1-b" }).waitFor();
  assert.deepEqual(await hosts(page), ["svc-1.team-0:8080", "svc-55.team-2:8080"]);

  await page.getByLabel("Find a service").fill("team-1");
  await says(page, "1–8 of 20 services");
  await button(page, "Next page").click();
  await says(page, "9–16 of 20 services");
  assert.equal((await hosts(page))[0], "svc-28.team-1:8080");
  await page.getByLabel("Find a service").fill("nothing");
  await says(page, "No service matches");

  await send(page, { url: "http://svc-7.team-0:8080/" });
  await says(page, "1 of 60 services");
  assert.deepEqual(await hosts(page), ["svc-7.team-0:8080"]);
});

inChromium("routes and endpoints fold, but for those of the request", async (page) => {
  await openMesh(page);
  await button(page, "Fold svc-55.team-2:8080").click();
  await button(page, "+ 1 route of svc-55.team-2:8080").waitFor();
  assert.equal(await page.locator(".card", { hasText: "1 api" }).count(), 0);
  await button(page, "Fold svc-55.team-2").press("Enter");
  await button(page, "+ 2 endpoints of svc-55.team-2").click();
  await page.locator(".card", { hasText: /svc-55-[abc]/ }).nth(2).waitFor();
});

inChromium("one press folds all that is drawn, and another unfolds it", async (page) => {
  await unfold(page);
  const cards = page.locator(".card");
  const unfolded = await cards.count();
  await button(page, "Fold svc-0.team-0:8080").click();
  await button(page, "Fold all").click();
  await button(page, "+ 2 routes of svc-24.team-1:8080").waitFor();
  assert.deepEqual(await texts(page, ".card .title:text-is('2 rest')"), ["2 rest"], "only the request's route stays");
  await button(page, "Unfold all").click();
  await cards.nth(unfolded - 1).waitFor();
  assert.equal(await cards.count(), unfolded);
});

inChromium("the graph pans and zooms by pointer and by key", async (page) => {
  await unfold(page);
  await page.locator(".viewport").evaluate((it) => it.scrollTo(0, 0));
  const start = await graphBox(page);
  const card = await page.locator(".card", { hasText: "2 rest" }).first().boundingBox();
  await page.mouse.move(card.x + 20, card.y + 20);
  await page.mouse.down();
  await page.mouse.move(card.x + 20, card.y - 60, { steps: 4 });
  await page.mouse.up();
  assert.equal(Math.round((await graphBox(page)).y - start.y), -80);
  assert.equal(await page.locator(".inspector").count(), 0, "a drag picks no card");

  await page.mouse.wheel(0, 200);
  await page.locator(".viewport").waitForFunction((it) => it.scrollTop >= 280);
  assert.equal((await graphBox(page)).width, start.width, "a plain wheel only scrolls");
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await page.locator(".graph").waitForFunction((it, width) => it.clientWidth > width * 1.1, start.width);

  await button(page, "Fit").click();
  assert.equal(((await graphBox(page)).width / start.width).toFixed(1), "0.4", "25 services fit only as a sliver");
  await page.locator(".viewport").press("0");
  assert.deepEqual((await graphBox(page)).width, start.width);
  await page.keyboard.press("+");
  const zoomed = await graphBox(page);
  assert.ok(Math.abs(zoomed.width / start.width - 1.25) < 0.01);
  await page.keyboard.press("ArrowRight");
  assert.equal(Math.round((await graphBox(page)).x - zoomed.x), -60);
});

inChromium(
  "two fingers pinch the graph",
  async (page) => {
    await unfold(page);
    const [start, frame] = [await graphBox(page), await page.locator(".viewport").boundingBox()];
    const fingers = await page.context().newCDPSession(page);
    const touch = (type, gap) => {
      const touchPoints = [0, gap].map((right, id) => ({ x: frame.x + 200 + right, y: frame.y + 100, id }));
      return fingers.send("Input.dispatchTouchEvent", { type, touchPoints });
    };
    await touch("touchStart", 100);
    for (const gap of [130, 160, 200]) await touch("touchMove", gap);
    await page.locator(".graph").waitForFunction((it, width) => it.clientWidth > width * 1.9, start.width);
  },
  { hasTouch: true },
);

inChromium("the sender is found by typing, by scrolling or from a pasted command", async (page) => {
  await openMesh(page);
  const picker = page.getByRole("combobox", { name: "The pod that sends" });
  const sends = (title) => page.getByPlaceholder(`from ${title}`).waitFor();
  await picker.fill("33-b");
  await picker.press("Enter");
  await sends("svc-33-b in team-1");

  await picker.click();
  await page.getByText("Matching pods: 181").waitFor();
  const last = page.getByRole("option", { name: "from svc-59-c in team-2" });
  assert.equal(await last.count(), 0);
  while (!(await last.count())) await scrollOn(page.getByRole("listbox"));
  assert.ok((await page.getByRole("listbox").getByRole("option").count()) < 150);
  await last.click();
  await sends("svc-59-c in team-2");

  const url = page.getByLabel("URL", { exact: true });
  await url.fill("kubectl exec svc-48-a -- curl svc-3.team-0:8080");
  await causing(page, "xdslab-result", () => url.press("Enter"));
  await sends("team-2/svc-48-a");
});

inChromium("Config's long lists can be read to their ends, a part at a time", async (page) => {
  await visit(page, `#${encode(mesh(160))}`);
  await button(page, "Config").click();
  const reaches = async (list, rows, last) => {
    const scroller = page.locator(list);
    const [rest, end] = [scroller.locator(".rest"), scroller.locator(rows, { hasText: last })];
    await rest.first().scrollIntoViewIfNeeded();
    const [place, cut] = [await scroller.evaluate((it) => it.scrollTop), await rest.count()];
    await rest.first().click();
    await rest.nth(cut - 1).waitFor({ state: "detached" });
    await scroller.locator(".spacer").first().waitFor({ state: "attached" });
    const moved = Math.abs((await scroller.evaluate((it) => it.scrollTop)) - place);
    if (list !== ".json") assert.ok(moved < 20, "the reader's place is kept");
    await scroller.evaluate((it) => it.scrollTo(0, 0));
    while (!(await end.count())) await scrollOn(scroller);
    assert.ok((await scroller.locator(rows).count()) < 250);
  };
  await reaches(".json", ".json-line", "svc-99.team-4");
  await reaches(".outline", ".entry", "svc-99.team-4");
  await button(page, "istioctl's tables").click();
  await page.getByLabel("Table").selectOption("endpoint");
  await reaches(".summary .scrolls", "tr", "svc-59.team-2");
});

/** Runs before the product. While `held` is a list, a query of this kind never reaches its worker. */
function hold(kind) {
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (...args) {
    if (globalThis.held && args[0].query?.includes(`"${kind}"`)) globalThis.held.push(() => post.apply(this, args));
    else post.apply(this, args);
  };
}

const release = (page) =>
  page.evaluate(() => {
    globalThis.held.pop()();
    globalThis.held = undefined;
  });

inChromium("what waits long for an answer is dimmed until it comes", async (page) => {
  await page.addInitScript(hold, "Show");
  await openMesh(page);
  const isDimmed = (wanted) =>
    page.locator(".chain").waitForFunction((it, dim) => (getComputedStyle(it).maskImage !== "none") === dim, wanted);
  await page.evaluate(() => (globalThis.held = []));
  await button(page, "Send").click();
  await isDimmed(true);
  await release(page);
  await isDimmed(false);
});

inChromium("typing is drawn while the whole mesh is checked, and the check has the last word", async (page) => {
  await page.addInitScript(hold, "Continue");
  const scenario = mesh(60);
  const shop = "{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {ports: [{name: http, port: 80}]}}";
  scenario.files[0].text = [yaml("first"), shop, scenario.files[0].text].join("\n---\n");
  await visit(page, `#${encode({ ...scenario, requests: [{ url: "http://shop/" }] })}`);
  await page.evaluate(() => (globalThis.held = []));
  await rename(page, "first", "second");
  await page.waitForFunction(() => globalThis.held.length === 1);
  await rename(page, "second", "third");
  await page.locator(".card", { hasText: "third" }).waitFor();
  await page.getByRole("button", { name: /^Problems/ }).click();
  await page.getByText("Checking the whole mesh…").waitFor();

  assert.equal((await causing(page, "xdslab-result", () => release(page))).route, "third");
  await page.getByText("Checking the whole mesh…").waitFor({ state: "detached" });
  await routedBy(page, "third");
});
