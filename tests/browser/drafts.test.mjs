/** Work is never lost: not by a reload, a link, a lesson, or Back. */

import assert from "node:assert/strict";
import { encode, scenario, yaml } from "./links.mjs";
import { paste, send } from "./site.mjs";
import { button, inChromium, openDialog, rename, routedBy, scenarioOf, site, visit } from "./suite.mjs";

/** Waits until some record in IndexedDB holds `text`. */
function stored(page, text) {
  return page.evaluate(async (wanted) => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    for (;;) {
      for (const { name } of await indexedDB.databases()) {
        const database = await done(indexedDB.open(name));
        const read = (store) => done(database.transaction(store).objectStore(store).getAll());
        const records = await Promise.all([...database.objectStoreNames].map(read));
        database.close();
        if (records.flat().join().includes(wanted)) return;
      }
    }
  }, text);
}

async function writeDraft(page, route) {
  await visit(page);
  await paste(page, yaml(route));
  await send(page, { url: "http://shop/last" });
  await stored(page, "shop/last");
}

inChromium("a draft survives a reload, and is there in a new tab", async (page) => {
  await writeDraft(page, "mine");
  const draft = await scenarioOf(page);
  await page.reload();
  await routedBy(page, "mine");
  assert.deepEqual(await scenarioOf(page), draft);

  const tab = await page.context().newPage();
  await visit(tab);
  await routedBy(tab, "mine");
});

inChromium("a reload keeps the editor's place, but not for another text", async (page) => {
  const notes = Array.from({ length: 400 }, (_, index) => `# note ${index}\n`).join("");
  await visit(page);
  await paste(page, `${yaml("mine")}\n${notes}`);
  for (let line = 0; line < 3; line++) await page.keyboard.press("ArrowUp");
  await stored(page, "note 399");
  await page.reload();
  const line = page.locator(".cm-line", { hasText: "note 397" });
  await line.waitFor();
  await page.locator(".cm-content").focus();
  await page.keyboard.type("#");
  assert.equal(await line.textContent(), "## note 397");

  await page.goto("about:blank");
  await visit(page, `#${encode(scenario("theirs"))}`);
  await page.locator(".cm-content").focus();
  await page.keyboard.type("#");
  assert.equal((await scenarioOf(page)).files[0].text, `#${yaml("theirs")}`);
});

inChromium("a link offers the way back to the draft", async (page) => {
  await writeDraft(page, "mine");
  const tab = await page.context().newPage();
  await visit(tab, `#${encode(scenario("theirs"))}`);
  await routedBy(tab, "theirs");
  await button(tab, "Back to my draft").click();
  await routedBy(tab, "mine");
});

inChromium("editing a link makes a second draft, and both are listed", async (page) => {
  await writeDraft(page, "mine");
  await visit(page, `#${encode(scenario("theirs"))}`);
  await rename(page, "theirs", "edited");
  await stored(page, "name: edited");
  await page.reload();
  await routedBy(page, "edited");

  const dialog = await openDialog(page, "Learn");
  await dialog.getByText("Your drafts").waitFor();
  await dialog.getByText("Shop theirs").waitFor();
  await dialog.locator("h3:text('Your drafts') + .menu .menu-entry").last().click();
  await routedBy(page, "mine");
});

inChromium("a lesson leaves the draft alone, and keeps its own progress", async (page) => {
  await writeDraft(page, "mine");
  const dialog = await openDialog(page, "Learn");
  await dialog.getByLabel("Search").fill("first match");
  await dialog.getByText(/first match/i).first().click();
  await button(page.locator(".lesson"), "Next").click();
  await stored(page, '"step":1');
  await page.reload();
  await page.locator(".lesson").waitFor();
  assert.equal((await scenarioOf(page)).view.step, 1);

  await page.goBack();
  await routedBy(page, "mine");
});

inChromium("Back returns to the link as shared, and Forward to the edit", async (page) => {
  const [first, second] = ["first", "second"].map((route) => `#${encode(scenario(route))}`);
  await visit(page, first);
  await visit(page, second);
  await rename(page, "second", "edited");
  for (const [move, route] of [["goBack", "second"], ["goBack", "first"], ["goForward", "second"]]) {
    await page[move]();
    await routedBy(page, route);
    assert.equal(page.url(), site.url + { first, second }[route]);
  }
  await page.goForward();
  await routedBy(page, "edited");
});

inChromium("a broken link does not cost the draft", async (page) => {
  await writeDraft(page, "mine");
  await page.goto(`${site.url}#${encode(scenario("theirs")).slice(0, -30)}`);
  await page.locator(".notice", { hasText: "cut short" }).waitFor();
  await visit(page);
  await routedBy(page, "mine");
});

inChromium("a duplicated tab and its original each keep their edits", async (page) => {
  await writeDraft(page, "mine");
  // Duplicating a tab copies its history, and with it the draft's id.
  const tab = await page.context().newPage();
  await visit(tab);
  await tab.evaluate((state) => history.replaceState(state, ""), await page.evaluate(() => history.state));
  await tab.reload();
  await routedBy(tab, "mine");

  await paste(page, yaml("left"));
  await stored(page, "name: left");
  await paste(tab, yaml("right"));
  await stored(tab, "name: right");
  await stored(page, "name: left");
  for (const [each, route] of [[page, "left"], [tab, "right"]]) {
    await each.reload();
    await routedBy(each, route);
  }
});

inChromium("one lesson in two tabs loses neither's edits", async (page) => {
  const tab = await page.context().newPage();
  for (const each of [page, tab]) await visit(each, "#lesson=first-match");
  await paste(page, yaml("left"));
  await stored(page, "name: left");
  await paste(tab, yaml("right"));
  await stored(tab, "name: right");
  await stored(tab, "name: left");
});

/** Each runs in the page, and refuses until `window.mended` is set. */
const FAILING_STORAGE = {
  full() {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (...values) {
      if (window.mended) return put.apply(this, values);
      throw new DOMException("no room", "QuotaExceededError");
    };
  },
  blocked() {
    const real = indexedDB;
    const refuse = () => {
      throw new DOMException("blocked", "SecurityError");
    };
    Object.defineProperty(window, "indexedDB", { get: () => (window.mended ? real : refuse()) });
    Object.defineProperty(window, "localStorage", { get: refuse });
  },
};

for (const name of Object.keys(FAILING_STORAGE)) {
  inChromium(`with storage ${name}, the tab holds the draft until it can be saved`, async (page) => {
    await page.addInitScript(`({ ${FAILING_STORAGE[name]} }).${name}()`);
    const asksBeforeClosing = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
    await visit(page, `#${encode(scenario("theirs"))}`);
    assert.equal(await asksBeforeClosing(), false);
    await paste(page, yaml("mine"));
    await page.getByRole("alert").filter({ hasText: "will not keep your work" }).waitFor();
    assert.equal(await asksBeforeClosing(), true);

    await visit(page, `#${encode(scenario("other"))}`);
    await button(page, "Back to my draft").click();
    await routedBy(page, "mine");

    await page.evaluate(() => (window.mended = true));
    await paste(page, yaml("later"));
    await stored(page, "name: later");
    await stored(page, "name: mine");
    assert.equal(await asksBeforeClosing(), false);
  });
}
