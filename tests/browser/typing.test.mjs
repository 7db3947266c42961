/** What is typed is what the file holds, whatever is drawn on its lines, in Chromium. */

import assert from "node:assert/strict";
import { encode, scenario, yaml } from "./links.mjs";
import { paste, texts } from "./site.mjs";
import { inChromium, rename, scenarioOf, visit } from "./suite.mjs";

const BROKEN = yaml("a").replace("[shop]", "[shop");

/** A busy app hears of the last keystroke a task or two later. */
async function holds(page, wanted) {
  const text = async () => (await scenarioOf(page)).files[0].text;
  for (let tries = 0; tries < 40 && (await text()) !== wanted; tries++) await page.waitForTimeout(50);
  assert.equal(await text(), wanted);
}

async function moveTo(page, line, key) {
  await page.keyboard.press("ControlOrMeta+Home");
  for (let passed = 1; passed < line; passed++) await page.keyboard.press("ArrowDown");
  await page.keyboard.press(key);
}

inChromium("typing and composing beside a remark keep every line", async (page) => {
  await visit(page);
  const session = await page.context().newCDPSession(page);
  const compose = async (text) => {
    await session.send("Input.imeSetComposition", { text, selectionStart: 1, selectionEnd: 1 });
    await session.send("Input.insertText", { text });
  };
  for (const [enter, text] of [[(it) => page.keyboard.type(it), "x"], [compose, "한"]]) {
    for (const [line, key, wanted] of [
      [6, "End", BROKEN.replace("[shop", `[shop${text}`)],
      [7, "End", BROKEN.replace("http:", `http:${text}`)],
      [7, "Home", BROKEN.replace("http:", `${text}http:`)],
    ]) {
      await paste(page, `${BROKEN}# between\n`);
      await paste(page, BROKEN);
      await page.locator(".remark").waitFor();
      await moveTo(page, line, key);
      await enter(text);
      await page.locator(".cm-line", { hasText: text }).waitFor();
      await holds(page, wanted);
    }
  }
});

inChromium("a line can be typed below another, through the errors on the way", async (page) => {
  await visit(page);
  await paste(page, yaml("a"));
  await moveTo(page, 8, "End");
  await page.keyboard.type("\ntimeout: 3s", { delay: 80 });
  await holds(page, yaml("a").replace("name: a\n", "name: a\n    timeout: 3s\n"));
});

inChromium("a long text can be searched, since the browser sees only its lines in view", async (page) => {
  await visit(page);
  await Promise.all([page.waitForResponse("**/schema.json"), paste(page, `# top\n${"#\n".repeat(5000)}# the needle\n`)]);
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.press("ControlOrMeta+f");
  await page.getByRole("textbox", { name: "Find" }).pressSequentially("needle");
  await page.keyboard.press("Enter");
  await page.locator(".cm-searchMatch-selected").waitFor();
  assert.deepEqual(await texts(page, ".cm-searchMatch-selected"), ["needle"]);
});

inChromium("a file with Windows line ends takes edits in the right place", async (page) => {
  const text = yaml("old").replaceAll("\n", "\r\n");
  await visit(page, `#${encode({ ...scenario("old"), files: [{ name: "mesh.yaml", text }] })}`);
  await rename(page, "old", "new");
  assert.equal((await scenarioOf(page)).files[0].text, yaml("new"));
});

inChromium("a long block of text keeps its colour far below its key, and a line can be commented out", async (page) => {
  await visit(page);
  const block = `script: |\n${"  a: b\n".repeat(400)}`;
  await paste(page, `${block}last: 1`);
  await page.locator(".syntax-key", { hasText: "last" }).waitFor();
  assert.deepEqual(await texts(page, ".syntax-key"), ["last"]);
  await page.keyboard.press("ControlOrMeta+/");
  await holds(page, `${block}# last: 1`);
});

inChromium("a long paste goes in at the cursor, and is typed after and undone like any other", async (page) => {
  await visit(page);
  const comments = `# ${"한".repeat(60)}\r\n`.repeat(4000);
  await paste(page, "a: 1\nb: 2");
  await page.keyboard.press("Home");
  await page.locator(".cm-content").evaluate((element, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, comments);
  const above = `a: 1\n${comments.replaceAll("\r", "")}`;
  await holds(page, `${above}b: 2`);
  await page.keyboard.press("ControlOrMeta+z");
  await holds(page, "a: 1\nb: 2");
  await page.keyboard.press("ControlOrMeta+Shift+Z");
  await page.keyboard.type("c");
  await holds(page, `${above}cb: 2`);
});

inChromium("the editor colours keys, strings and comments, and indents a new line", async (page) => {
  await visit(page);
  const text = 'a: {b: "c # d"} # e\nf: |\n  g: h\ni:\n- j:';
  await paste(page, text);
  assert.deepEqual(await texts(page, ".syntax-key"), ["a", "b", "f", "i", "j"]);
  assert.deepEqual(await texts(page, ".syntax-text"), ['"c # d"', "g: h"]);
  assert.deepEqual(await texts(page, ".syntax-comment"), ["# e"]);
  await page.keyboard.type("\nk: 1\nl: 2");
  await holds(page, `${text}\n    k: 1\n    l: 2`);
});

inChromium("a quotation keeps its colour over several lines, but an unclosed one spares the next key", async (page) => {
  await visit(page);
  await paste(page, `a:\n  b: "c\n    d: \\" # e" # f\n  g: 'h''\n    i: j'\n  k:\n  - l: "\n    m:\n      "n\n      o: p"`);
  assert.deepEqual(await texts(page, ".syntax-key"), ["a", "b", "g", "k", "l", "m"]);
  assert.deepEqual(await texts(page, ".syntax-text"), ['"c', 'd: \\" # e"', "'h''", "i: j'", '"', '"n', 'o: p"']);
  assert.deepEqual(await texts(page, ".syntax-comment"), ["# f"]);
});

inChromium("an underline lies under its words after characters that take two UTF-16 units", async (page) => {
  await visit(page, `#${encode(scenario("first"))}`);
  await paste(page, `${yaml("first")}  - {name: "😀é😀", timeout: soon, route: [{destination: {host: shop}}]}\n`);
  const underlined = page.locator('.underlined[data-level="error"]');
  await underlined.first().waitFor();
  assert.equal((await underlined.allTextContents()).join(""), "soon");
});
