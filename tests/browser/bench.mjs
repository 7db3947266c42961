/** Times the built site in Chromium. `cargo xtask bench` runs it. */

import { dropFile, largeDump } from "./large-dump.mjs";
import { causing, launch, open, paste, send, serve, settled } from "./site.mjs";

const KEYSTROKES = 200;
const BURSTS = 5;
const PROOFS = 7;
const ROUTES = 200;

function report(name, times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(1);
  console.log(`${name}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, of ${times.length}`);
}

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

async function keystrokes(page) {
  await page.locator(".cm-line", { hasText: "weight: 75" }).click();
  await page.keyboard.press("End");
  const times = await stopwatch(page, "keydown", "xdslab-change");
  for (let stroke = 0; stroke < KEYSTROKES; stroke++) {
    await causing(page, "xdslab-change", () => page.keyboard.press(stroke % 2 ? "5" : "Backspace"));
    await page.waitForTimeout(30);
  }
  return times.jsonValue();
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

const site = await serve();
const browser = await launch();
const { page } = await open(browser, site.url);
report("keystroke to redrawn graph", await keystrokes(page));
report("100,000 requests", await bursts(page));
report("opening a 30 MB dump", await opening((await open(browser, site.url)).page));
report(`proofs for ${ROUTES} routes with regexes`, await proofs((await open(browser, site.url)).page));
await browser.close();
site.close();
