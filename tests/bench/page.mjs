/** Times the built site in Chromium. `cargo xtask bench` runs it; with names, it runs only those. */

import { dropFile, largeDump } from "../browser/large-dump.mjs";
import { causing, launch, open, paste, send, serve, settled } from "../browser/site.mjs";
import { mesh } from "./mesh.mjs";
import { report, runChosen } from "./report.mjs";

const KEYSTROKES = 200;
const BURSTS = 5;
const PROOFS = 7;
const ROUTES = 200;
const VISITS = 11;
const EDITS = 1000;

/** Collects the time from each `from` event until the page has been laid out after `to`. */
function stopwatch(page, from, to) {
  return page.evaluateHandle(
    ([start, stop]) => {
      const times = [];
      let began;
      addEventListener(start, (event) => (began = event.timeStamp), true);
      addEventListener(stop, (event) => {
        event.target.shadowRoot.querySelector(".graph").getBBox();
        if (began) times.push(performance.now() - began);
        began = undefined;
      });
      return times;
    },
    [from, to],
  );
}

/** Deletes the digit before the cursor and types it again. `rests` are the waits after the redraws, in turn. */
async function keystrokes(page, digit, count, ...rests) {
  const times = await stopwatch(page, "keydown", "xdslab-change");
  for (let stroke = 0; stroke < count; stroke++) {
    await causing(page, "xdslab-change", () => page.keyboard.press(stroke % 2 ? digit : "Backspace"));
    await page.waitForTimeout(rests[stroke % rests.length]);
  }
  return times.jsonValue();
}

async function endOfLine(page, text) {
  await page.locator(".cm-line", { hasText: text }).last().click();
  await page.keyboard.press("End");
}

/** The durations of the main thread's tasks that pass 50 ms, from now on. */
function longTasks(page) {
  return page.evaluateHandle(() => {
    const durations = [];
    const note = (list) => durations.push(...list.getEntries().map(({ duration }) => duration));
    new PerformanceObserver(note).observe({ type: "longtask" });
    return durations;
  });
}

async function reportLongTasks(name, watch) {
  const durations = await watch.jsonValue();
  const longest = durations.length ? `the longest ${Math.max(...durations)} ms` : "none";
  console.log(`${name}: tasks over 50 ms on the main thread: ${durations.length}, ${longest}`);
}

async function largeMesh() {
  const [text, pastes] = [mesh(1000), []];
  let page;
  for (let visit = 0; visit < VISITS; visit++) {
    await page?.context().close();
    page = await visited();
    const times = await stopwatch(page, "paste", "xdslab-change");
    const tasks = await longTasks(page);
    await paste(page, text);
    pastes.push(...(await times.jsonValue()));
    if (visit === 0) await reportLongTasks("1,000 services: the paste", tasks);
  }
  report("1,000 services: paste to first graph", pastes);
  await page.getByRole("combobox", { name: "The pod that sends" }).fill("default/client");
  await page.keyboard.press("Enter");
  await send(page, { url: "http://svc-999.team-19:8084/" });
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+End");
  for (let line = 0; line < 50; line++) await page.keyboard.press("ArrowUp");
  await endOfLine(page, "weight: 90");
  await page.waitForTimeout(4000);
  const tasks = await longTasks(page);
  report("1,000 services: keystroke to redrawn graph", await keystrokes(page, "0", KEYSTROKES, 100));
  report("1,000 services: the same, half a second apart", await keystrokes(page, "0", 60, 500));
  await page.waitForTimeout(4000);
  // The check starts 350 ms after the first of a pair, and the second falls into each of its steps in turn.
  const pairs = await keystrokes(page, "0", 120, ...[400, 450, 500, 550, 600].flatMap((rest) => [rest, 1500]));
  report("1,000 services: a keystroke that meets the whole mesh's check", pairs.filter((_, stroke) => stroke % 2));
  await page.keyboard.press("ControlOrMeta+End");
  await endOfLine(page, "version: v2");
  await page.waitForTimeout(4000);
  report("1,000 services: keystroke in a pod's label", await keystrokes(page, "2", KEYSTROKES, 100));
  await page.keyboard.press(":");
  await page.waitForTimeout(4000);
  report("1,000 services: keystroke that breaks or mends the YAML", await keystrokes(page, ":", KEYSTROKES, 100));
  await reportLongTasks("1,000 services: typing", tasks);
}

/** With an empty cache. Chromium slows the main thread alone, not the worker. */
async function coldVisit() {
  const context = await browser.newContext();
  const page = await context.newPage();
  const session = await context.newCDPSession(page);
  const line = { offline: false, latency: 20, downloadThroughput: 10e6 / 8, uploadThroughput: 10e6 / 8 };
  await session.send("Network.enable");
  await session.send("Network.emulateNetworkConditions", line);
  await session.send("Emulation.setCPUThrottlingRate", { rate: 4 });
  await page.addInitScript(() => {
    window.drawn = new Promise((resolve) => {
      const afterPaint = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      addEventListener("xdslab-ready", afterPaint);
    });
  });
  await page.goto(site.url);
  const time = await page.evaluate(() => window.drawn);
  await context.close();
  return time;
}

/** Runs before the product, on the page and in its worker. The browser does not tell of wasm memory. */
function noteMemories() {
  const { get } = Object.getOwnPropertyDescriptor(WebAssembly.Instance.prototype, "exports");
  globalThis.memories = new Set();
  Object.defineProperty(WebAssembly.Instance.prototype, "exports", {
    get() {
      globalThis.memories.add(get.call(this).memory);
      return get.call(this);
    },
  });
}

/** The bytes of the page's JavaScript heap. V8 keeps there the code that it compiles as functions warm up. */
async function heap(session) {
  const chunks = [];
  const collect = ({ chunk }) => chunks.push(chunk);
  session.on("HeapProfiler.addHeapSnapshotChunk", collect);
  await session.send("HeapProfiler.takeHeapSnapshot");
  session.off("HeapProfiler.addHeapSnapshotChunk", collect);
  const { snapshot, nodes } = JSON.parse(chunks.join(""));
  const { node_fields: fields, node_types: [types] } = snapshot.meta;
  const bytes = { data: 0, code: 0, native: 0 };
  for (let at = 0; at < nodes.length; at += fields.length) {
    const type = types[nodes[at + fields.indexOf("type")]];
    bytes[type in bytes ? type : "data"] += nodes[at + fields.indexOf("self_size")];
  }
  return bytes;
}

async function memory() {
  const context = await browser.newContext();
  await context.addInitScript(noteMemories);
  await context.route("**/worker.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${noteMemories})();${await response.text()}` });
  });
  const page = await visited({ newContext: () => context });
  const session = await context.newCDPSession(page);
  await endOfLine(page, "weight: 75");
  let done = 0;
  for (const edits of [10, 100, EDITS, 2 * EDITS]) {
    for (; done < edits; done++) {
      await causing(page, "xdslab-change", () => page.keyboard.press(done % 2 ? "5" : "Backspace"));
    }
    await page.waitForTimeout(1000);
    await session.send("HeapProfiler.collectGarbage");
    const sum = () => [...globalThis.memories].reduce((bytes, { buffer }) => bytes + buffer.byteLength, 0);
    const wasm = await Promise.all([page, ...page.workers()].map((scope) => scope.evaluate(sum)));
    const [{ data, code }, { nodes }] = [await heap(session), await session.send("Memory.getDOMCounters")];
    const megabytes = (bytes) => `${(bytes / 1e6).toFixed(2)} MB`;
    const javaScript = `JavaScript's data ${megabytes(data)} and compiled code ${megabytes(code)}`;
    console.log(`after ${edits} edits: wasm ${wasm.map(megabytes).join(" + ")}, ${javaScript}, ${nodes} nodes`);
  }
}

async function bursts(page) {
  const times = await stopwatch(page, "click", "xdslab-result");
  for (let burst = 0; burst < BURSTS; burst++) {
    await send(page, { url: "http://reviews:9080/", count: 100_000 });
    await settled(page);
  }
  return times.jsonValue();
}

async function opening(page) {
  const drop = await dropFile(page, "dump.json", largeDump(30_000_000));
  const times = await stopwatch(page, "drop", "xdslab-change");
  await causing(page, "xdslab-change", drop);
  return times.jsonValue();
}

/** Routes with regexes. The last is dead, which only a proof shows, and is named after `round`. */
function table(round) {
  const rule = (name, regex, status) =>
    `  - {name: ${name}, match: [{uri: {regex: "${regex}"}}], directResponse: {status: ${status}}}\n`;
  let text = "apiVersion: networking.istio.io/v1\nkind: VirtualService\nmetadata: {name: shop}\n";
  text += "spec:\n  hosts: [shop]\n  http:\n";
  for (let index = 1; index < ROUTES; index++) {
    text += rule(`r${index}`, `/api/v[0-9]+/thing${index}/[a-z0-9-]+(/.*)?`, 200 + index);
  }
  return text + rule(`dead-${round}`, "/api/v[12]/thing7/[0-9]+", 200);
}

/** From the redraw after an edit until the Problems list has the dead rule. */
async function proofs(page) {
  await page.getByRole("button", { name: /^Problems/ }).click();
  const times = [];
  for (let round = 0; round < PROOFS; round++) {
    const watch = await page.evaluateHandle((name) => {
      const time = new Promise((resolve) => {
        const wait = ({ target }) => {
          const [began, root] = [performance.now(), target.shadowRoot];
          const observer = new MutationObserver(() => {
            if (!root.querySelector(".problems")?.textContent.includes(name)) return;
            observer.disconnect();
            resolve(performance.now() - began);
          });
          observer.observe(root, { subtree: true, childList: true, characterData: true });
        };
        addEventListener("xdslab-change", wait, { once: true });
      });
      return { time };
    }, `dead-${round}`);
    await paste(page, table(round));
    times.push(await watch.evaluate(({ time }) => time));
  }
  return times;
}

/** The playground, after the pointer has come onto it. */
async function visited(contexts = browser) {
  const { page } = await open(contexts, site.url);
  await page.locator(".cm-content").hover();
  await page.waitForLoadState("networkidle");
  await page.waitForTimeout(1000);
  return page;
}

const site = await serve(undefined, undefined, true);
const browser = await launch();
const benchmarks = {
  async typing() {
    const page = await visited();
    await endOfLine(page, "weight: 75");
    report("keystroke to redrawn graph", await keystrokes(page, "5", KEYSTROKES, 100));
  },
  large: largeMesh,
  async burst() {
    const page = await visited();
    report("100,000 requests", await bursts(page));
    // Each request then turns on the one before, so none shares a run.
    const text = await page.locator("xds-lab").evaluate((lab) => lab.scenario.files[0].text);
    await paste(page, `${text}  trafficPolicy: {loadBalancer: {simple: ROUND_ROBIN}}\n`);
    report("100,000 requests, round robin", await bursts(page));
  },
  async cold() {
    const times = [];
    // The first has the server compress each file.
    for (let visit = 0; visit <= VISITS; visit++) times.push(await coldVisit());
    report("first graph, cold, at 10 Mbit/s and a 4× slower CPU", times.slice(1));
  },
  memory,
  dump: async () => report("opening a 30 MB dump", await opening(await visited())),
  proofs: async () => report(`proofs for ${ROUTES} routes with regexes`, await proofs(await visited())),
};
for (const [name, run] of Object.entries(benchmarks)) {
  benchmarks[name] = () => run().finally(() => Promise.all(browser.contexts().map((context) => context.close())));
}
await runChosen(benchmarks);
await browser.close();
site.close();
