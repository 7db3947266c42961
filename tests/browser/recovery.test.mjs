/** A trap in the wasm costs no text, and stops no other widget. */

import assert from "node:assert/strict";
import { encode, scenario, yaml } from "./links.mjs";
import { paste } from "./site.mjs";
import { button, host, inChromium, openDialog, rename, routedBy, scenarioOf, visit } from "./suite.mjs";

/** Runs before the product. A lab traps on a query that holds `breaks-lab`, on a pointer out of bounds. */
function breakLabs() {
  const { get } = Object.getOwnPropertyDescriptor(WebAssembly.Instance.prototype, "exports");
  Object.defineProperty(WebAssembly.Instance.prototype, "exports", {
    get() {
      const real = get.call(this);
      const labsession_answer = (session, query, length) => {
        const text = new TextDecoder().decode(new Uint8Array(real.memory.buffer, query, length));
        return real.labsession_answer(text.includes("breaks-lab") ? 0xfffffff0 : session, query, length);
      };
      return { ...real, labsession_answer };
    },
  });
}

/** Yew panics when the DOM refuses an attribute. This refuses the next after `breaks-app` is drawn, `times` times. */
function breakApps(times) {
  let armed = false;
  const draws = (text) => (armed ||= String(text).includes("breaks-app") && new Error().stack.includes("wasm"));
  const { createTextNode } = Document.prototype;
  Document.prototype.createTextNode = function (text) {
    draws(text);
    return createTextNode.call(this, text);
  };
  const { get, set } = Object.getOwnPropertyDescriptor(Node.prototype, "nodeValue");
  Object.defineProperty(Node.prototype, "nodeValue", {
    get,
    set(text) {
      draws(text);
      set.call(this, text);
    },
  });
  const { setAttribute } = Element.prototype;
  Element.prototype.setAttribute = function (name, value) {
    const refuses = armed && times-- > 0;
    armed = false;
    if (refuses) throw new DOMException("refused");
    setAttribute.call(this, name, value);
  };
  // The trap itself still reaches the console, as it should.
  const expected = (event) => (event.error ?? event.reason) instanceof WebAssembly.RuntimeError && event.preventDefault();
  addEventListener("error", expected);
  addEventListener("unhandledrejection", expected);
}

const alert = (scope, hasText) => scope.getByRole("alert").filter({ hasText }).waitFor();
const TWO_RULES = (name) => `${yaml("first")}  - name: ${name}\n    route: [{destination: {host: shop}}]\n`.replace("    route:\n", "    match: [{uri: {exact: /}}]\n    route:\n");

async function replaceText(scope, text) {
  const editor = scope.locator(".cm-content");
  await editor.focus();
  await editor.page().keyboard.press("ControlOrMeta+a");
  await editor.page().keyboard.insertText(text);
}

async function twoWidgets(page) {
  const widget = (route) => `<xds-lab panels="editor chain request" link="${encode(scenario(route))}"></xds-lab>`;
  await page.setViewportSize({ width: 1000, height: 3000 });
  await page.goto(host.page(widget("first") + widget("second")));
  const widgets = [0, 1].map((index) => page.locator("xds-lab").nth(index));
  await routedBy(widgets[0], "first");
  await routedBy(widgets[1], "second");
  return widgets;
}

inChromium("the page's lab traps, on either thread: the page says so, and goes on at the next edit", async (page) => {
  await page.addInitScript(breakLabs);
  await page.context().route("**/worker.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${breakLabs})();${await response.text()}` });
  });
  await visit(page, `#${encode(scenario("first"))}`);
  await replaceText(page, yaml("breaks-lab"));
  await alert(page, /failed on this input.*out of bounds/);
  assert.equal((await scenarioOf(page)).files[0].text, yaml("breaks-lab"));
  await paste(page, yaml("mended"));
  await routedBy(page, "mended");
  assert.equal(await page.getByRole("alert").count(), 0);
});

inChromium("a widget's lab traps: it says so and recovers, and its neighbour goes on", async (page) => {
  await page.addInitScript(breakLabs);
  const [broken, other] = await twoWidgets(page);
  await replaceText(broken, yaml("breaks-lab"));
  await alert(broken, /failed on this input.*out of bounds/);
  await rename(other, "second", "still");
  await replaceText(broken, yaml("mended"));
  await routedBy(broken, "mended");
});

inChromium("the app panics while it draws: it starts again with the text, which is saved", async (page) => {
  await page.addInitScript(breakApps, 1);
  await visit(page, `#${encode(scenario("first"))}`);
  await replaceText(page, TWO_RULES("breaks-app"));
  await alert(page, "has started again");
  await routedBy(page, "first");
  assert.equal((await scenarioOf(page)).files[0].text, TWO_RULES("breaks-app"));
  await rename(page, "first", "again");
  await page.reload();
  await routedBy(page, "again");
});

inChromium("an app that keeps panicking leaves its text to be mended, and its neighbour goes on", async (page) => {
  await page.addInitScript(breakApps, 1000);
  const [broken, other] = await twoWidgets(page);
  await replaceText(broken, TWO_RULES("breaks-app"));
  await alert(broken, "keeps failing");
  assert.equal(await broken.getByLabel("shop.yaml").inputValue(), TWO_RULES("breaks-app"));
  assert.equal((await scenarioOf(page)).files[0].text, TWO_RULES("breaks-app"));
  await rename(other, "second", "still");
  await broken.getByLabel("shop.yaml").fill(yaml("mended"));
  await button(broken, "Try again").click();
  await routedBy(broken, "mended");
});

inChromium("a click in Embed's preview stays in the preview", async (page) => {
  await visit(page, `#${encode(scenario("first"))}`);
  const dialog = await openDialog(page, "Embed");
  await routedBy(dialog, "first");
  await button(dialog, "Send").click();
  await dialog.locator("xds-lab").waitForFunction((lab) => lab.scenario.requests.length === 2);
  assert.equal((await scenarioOf(page)).requests.length, 1);
});
