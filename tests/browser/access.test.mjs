/** The page without a mouse, and as axe-core sees it. */

import assert from "node:assert/strict";
import axe from "axe-core";
import { encode, scenario } from "./links.mjs";
import { causing, send } from "./site.mjs";
import { button, host, inChromium, openDialog, routedBy, visit } from "./suite.mjs";

async function seriousFaults(page, state) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${state}: ${id}: ${node.html} ${node.failureSummary}`));
}

const STATES = {
  "first visit": (page) => visit(page),
  "pinned pod": (page) => page.locator(".card", { hasText: "reviews-v1-0" }).click(),
  burst: (page) => send(page, { url: "http://reviews:9080/", headers: { a: "b" }, count: 100 }),
  failure: (page) => send(page, { url: "http://reviews:9080/flaky" }),
  Learn: (page) => openDialog(page, "Learn"),
  Share: (page) => openDialog(page, "Share"),
  Embed: async (page) => routedBy(await openDialog(page, "Embed"), "flaky"),
  Config: async (page) => {
    await button(page, "Config").click();
    await page.locator(".json-line").first().waitFor();
  },
  lesson: async (page) => {
    await visit(page, "#lesson=first-match");
    await button(page, "Next").click();
    await page.locator(".choice").first().click();
    await page.locator(".choice.right").waitFor();
  },
  task: async (page) => {
    await button(page, "Next").click();
    await page.getByText("Show solution").click();
    await page.locator(".check").first().waitFor();
  },
  "read-only widget": async (page) => {
    await page.goto(host.page(`<xds-lab src="example.yaml" readonly></xds-lab>`));
    await routedBy(page, "api");
  },
};

for (const colorScheme of ["light", "dark"]) {
  inChromium(`axe-core finds no serious fault, ${colorScheme}`, async (page) => {
    const faults = [];
    for (const [state, reach] of Object.entries(STATES)) {
      await reach(page);
      faults.push(...(await seriousFaults(page, state)));
      await page.keyboard.press("Escape");
    }
    assert.deepEqual(faults, []);
  }, { colorScheme, reducedMotion: "reduce" });
}

const hasFocus = (target) => target.evaluate((element) => element.matches(":focus"));

/** Presses Tab until `target` has the focus. In the editor Tab indents, unless Escape precedes it. */
async function tabTo(page, target) {
  for (let presses = 0; presses < 150; presses++) {
    if (await hasFocus(target)) return;
    if (await page.locator(".cm-content:focus").count()) await page.keyboard.press("Escape");
    await page.keyboard.press("Tab");
  }
  assert.fail(`Tab never reaches ${target}`);
}

async function activate(page, target) {
  await tabTo(page, target);
  await page.keyboard.press("Enter");
}

inChromium("the keyboard alone edits, inspects and sends", async (page) => {
  const { keyboard } = page;
  await visit(page, `#${encode(scenario("typed"))}`);
  await tabTo(page, page.locator(".cm-content"));
  for (const key of ["ControlOrMeta+End", "ArrowUp", "ArrowUp", "ArrowUp", "End", "2"]) await keyboard.press(key);
  await routedBy(page, "typed2");

  await activate(page, page.locator(".card", { hasText: "typed2" }));
  await activate(page, button(page, "Show JSON"));
  await page.locator(".json-line.lit", { hasText: "typed2" }).waitFor();

  await tabTo(page, page.getByLabel("URL"));
  await keyboard.type("http://shop/keys");
  const result = await causing(page, "xdslab-result", () => keyboard.press("Enter"));
  assert.equal(result.upstream.path, "/keys");
});

inChromium("each dialog takes the focus, and Escape gives it back", async (page) => {
  await visit(page);
  for (const name of ["Learn", "Share", "Embed"]) {
    await activate(page, button(page, name));
    await page.locator("dialog:focus-within").waitFor();
    await page.keyboard.press("Escape");
    await page.getByRole("dialog").waitFor({ state: "hidden" });
    assert.ok(await hasFocus(button(page, name)), name);
  }
});

inChromium("the keyboard alone finds a lesson and works through it", async (page) => {
  await visit(page);
  await activate(page, button(page, "Learn"));
  await tabTo(page, page.getByLabel("Search"));
  await page.keyboard.type("first match");
  await activate(page, page.getByRole("dialog").getByRole("button", { name: /First match/ }));
  await activate(page, button(page, "Next"));
  await activate(page, page.locator(".choice", { hasText: "by the header rule" }));
  await page.locator(".judgement", { hasText: "Right" }).waitFor();
  await activate(page, button(page, "Next"));
  await activate(page, page.getByText("Show solution"));
  await activate(page, button(page, "Apply it"));
  await page.getByText("every check passes").waitFor();
});
