/** Times the built site in Chromium. `cargo xtask bench` runs it. */

import { dropFile, largeDump } from "./large-dump.mjs";
import { causing, launch, open, send, serve, settled } from "./site.mjs";

const KEYSTROKES = 200;
const BURSTS = 5;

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

const site = await serve();
const browser = await launch();
const { page } = await open(browser, site.url);
report("keystroke to redrawn graph", await keystrokes(page));
report("100,000 requests", await bursts(page));
report("opening a 30 MB dump", await opening((await open(browser, site.url)).page));
await browser.close();
site.close();
