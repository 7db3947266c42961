/** Nothing that matters is out of sight on a phone, in Chromium. */

import assert from "node:assert/strict";
import { send } from "./site.mjs";
import { button, inChromium, site, visit } from "./suite.mjs";

const PHONE = { viewport: { width: 360, height: 740 } };

/** The texts of those that reach past the screen's edge. */
function clipped(locator) {
  return locator.evaluateAll((all) =>
    all.filter((it) => it.getBoundingClientRect().right > innerWidth).map((it) => it.textContent),
  );
}

inChromium(
  "every tab and every proxy's state fits a phone",
  async (page) => {
    await page.goto(`${site.url}#lesson=a-503`);
    await page.locator(".proxy-status").getByText("ERROR").waitFor();
    assert.deepEqual(await clipped(page.locator(".tab, .proxy-status td")), []);
  },
  PHONE,
);

inChromium(
  "no unseen control leaves a gap under the verdict",
  async (page) => {
    await visit(page);
    assert.equal(await button(page, "Pin as a check").evaluate((it) => getComputedStyle(it).opacity), "1");
  },
  PHONE,
);

inChromium(
  "a bar's label keeps to one line beside six-digit counts",
  async (page) => {
    await visit(page);
    await send(page, { url: "http://reviews:9080/", count: 100_000 });
    const heights = await page.locator(".bar .label").evaluateAll((all) => all.map((it) => it.offsetHeight));
    assert.ok(heights.length > 0 && Math.max(...heights) < 25, String(heights));
    assert.deepEqual(await clipped(page.locator(".bar span, .times")), []);
  },
  PHONE,
);
