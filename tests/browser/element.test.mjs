/** `<xds-lab>` and the iframe form, in someone else's page. */

import assert from "node:assert/strict";
import { encode, scenario, yaml } from "./links.mjs";
import { causing, xdslab } from "./site.mjs";
import { backgroundIs, button, DARK, host, inChromium, LIGHT, openDialog, rename, routedBy, scenarioOf, site, visit } from "./suite.mjs";

const widget = (route, attributes = "") => `<xds-lab link="${encode(scenario(route))}" ${attributes}></xds-lab>`;
const fetches = (requested, name) => requested.filter((url) => url.endsWith(name)).length;

inChromium("a widget takes its scenario from a pre, src or link", async (page) => {
  host.file("scenario.json", JSON.stringify(scenario("fetched")));
  host.file("plain.yaml", yaml("plain"));
  for (const [markup, route, sends] of [
    [`<xds-lab><pre>${JSON.stringify(scenario("inline"))}</pre></xds-lab>`, "inline", true],
    [`<xds-lab><pre>${yaml("bare").replace(/^/gm, "    ")}</pre></xds-lab>`, "bare", false],
    [`<xds-lab src="scenario.json"></xds-lab>`, "fetched", true],
    [`<xds-lab src="plain.yaml"></xds-lab>`, "plain", false],
    [widget("linked"), "linked", true],
    [`<xds-lab link="${site.url}#${encode(scenario("whole"))}"></xds-lab>`, "whole", true],
  ]) {
    await page.goto(host.page(markup));
    await page.locator(".cm-line", { hasText: `name: ${route}` }).waitFor();
    if (!sends) {
      await page.getByLabel("URL").fill("http://shop/");
      await button(page, "Send").click();
    }
    await routedBy(page, route);
  }
});

inChromium("a widget opens a lesson by name", async (page) => {
  await page.goto(host.page(`<xds-lab lesson="first-match"></xds-lab>`));
  await button(page.locator(".lesson"), "Next").waitFor();
  assert.match((await scenarioOf(page)).title, /first match/i);
});

inChromium("a source that is missing or broken is named in the widget", async (page) => {
  for (const [attribute, message] of [
    [`src="gone.yaml"`, /gone\.yaml.*404/],
    [`lesson="no-such"`, /no-such/],
    [`link="${encode(scenario("cut")).slice(0, -30)}"`, /cut short/],
  ]) {
    await page.goto(host.page(`<xds-lab ${attribute}></xds-lab>`));
    await page.getByText(message).waitFor();
    assert.equal(await page.locator(".verdict").count(), 0);
  }
});

inChromium("the pre still reads without JavaScript", async (page) => {
  await page.goto(host.page(`<xds-lab><pre>${yaml("bare")}</pre></xds-lab>`));
  assert.equal(await page.locator("pre").innerText(), yaml("bare"));
}, { javaScriptEnabled: false });

inChromium("panels chooses what is shown", async (page) => {
  const marks = { editor: ".editor-pane", chain: ".card", config: ".json-line", request: ".request" };
  for (const panels of [["editor"], ["chain"], ["config"], ["request"], ["editor", "chain", "request"]]) {
    await page.goto(host.page(widget("shown", `panels="${panels.join(" ")}"`)));
    for (const panel of panels) await page.locator(marks[panel]).locator("visible=true").first().waitFor();
    for (const panel of Object.keys(marks).filter((name) => !panels.includes(name))) {
      assert.equal(await page.locator(marks[panel]).count(), 0, `${panel} among ${panels}`);
    }
  }
  await page.goto(host.page(`<xds-lab panels="problems"><pre>${yaml("typo").replace("hosts", "hots")}</pre></xds-lab>`));
  await page.locator(".views-pane").getByText(/hots/).first().waitFor();
});

inChromium("a changed attribute takes effect", async (page) => {
  await page.goto(host.page(widget("before")));
  await routedBy(page, "before");
  const set = (...pair) => page.locator("xds-lab").evaluate((lab, [name, value]) => lab.setAttribute(name, value), pair);
  await set("link", encode(scenario("after")));
  await routedBy(page, "after");
  await rename(page, "after", "edited");
  await set("panels", "request");
  await page.locator(".editor-pane").waitFor({ state: "detached" });
  await routedBy(page, "edited");
});

inChromium("a widget that is moved keeps its edits", async (page) => {
  await page.goto(host.page(`${widget("before")}<aside></aside>`));
  await rename(page, "before", "edited");
  await page.evaluate(() => document.querySelector("aside").append(document.querySelector("xds-lab")));
  await rename(page, "edited", "again");
});

inChromium("of the property and a source attribute, the later one counts", async (page) => {
  await page.goto(host.page(""));
  const lab = await page.evaluateHandle(([early, link]) => {
    const made = Object.assign(document.createElement("xds-lab"), { scenario: early });
    made.setAttribute("link", link);
    return document.body.appendChild(made);
  }, [scenario("early"), encode(scenario("linked"))]);
  await routedBy(page, "linked");
  for (const [value, route] of [[scenario("late"), "late"], [null, "linked"]]) {
    await lab.evaluate((element, next) => void (element.scenario = next), value);
    await routedBy(page, route);
  }
});

inChromium("the scenario property reads and writes plain objects", async (page) => {
  await page.goto(host.page(""));
  await page.evaluate((early) => {
    document.body.append(Object.assign(document.createElement("xds-lab"), { scenario: early }));
  }, scenario("early"));
  await routedBy(page, "early");
  await page.locator("xds-lab").evaluate((lab, late) => void (lab.scenario = late), scenario("late"));
  await rename(page, "late", "edited");
  const { version, files, requests } = await scenarioOf(page);
  assert.deepEqual({ version, files }, { version: 1, files: scenario("edited").files });
  assert.deepEqual(requests.map(({ url }) => url), ["http://shop/"]);
});

inChromium("a scenario set before the script loads is not lost", async (page) => {
  await page.goto(host.bare("<xds-lab></xds-lab>"));
  await page.locator("xds-lab").evaluate((lab, early) => void (lab.scenario = early), scenario("early"));
  await page.addScriptTag({ type: "module", url: `${site.url}xdslab.js` });
  await rename(page, "early", "edited");
  assert.deepEqual((await scenarioOf(page)).files, scenario("edited").files);
});

inChromium("events bubble, and results are those of the command", async (page) => {
  await page.addInitScript(() => {
    window.heard = [];
    for (const name of ["xdslab-ready", "xdslab-change", "xdslab-result"]) {
      addEventListener(name, ({ type, composed, detail }) => window.heard.push({ type, composed, detail }));
    }
  });
  const two = scenario("heard", { requests: [{ url: "http://shop/a" }, { url: "http://shop/b", count: 500 }] });
  await page.goto(host.page(`<xds-lab link="${encode(two)}"></xds-lab>`));
  await page.locator(".by-pod").waitFor();
  await page.locator('.outcome[aria-busy="false"]').waitFor();

  const { results } = JSON.parse(xdslab(["test", "-", "-o", "json"], JSON.stringify(two)));
  assert.deepEqual(await page.evaluate(() => window.heard), [
    { type: "xdslab-ready", composed: true, detail: null },
    ...results.map((detail) => ({ type: "xdslab-result", composed: true, detail })),
  ]);

  await page.locator(".cm-line", { hasText: "name: heard" }).click();
  await page.keyboard.press("End");
  await causing(page, "xdslab-change", () => page.keyboard.type("2"));
  assert.equal(await page.locator(".card .title", { hasText: "heard2" }).count(), 1);
});

inChromium("the wasm is fetched once, when a widget scrolls into view", async (page, requested) => {
  await page.goto(host.page(`<div class="tall"></div>${widget("one")}${widget("two")}`));
  // An observer made after the widgets' own hears after them.
  await page.locator("xds-lab").last().evaluate((lab) => new Promise((heard) => new IntersectionObserver(() => heard()).observe(lab)));
  assert.deepEqual(requested.filter((url) => url.startsWith(site.url)), [`${site.url}xdslab.js`]);
  for (const [index, route] of ["one", "two"].entries()) {
    await page.locator("xds-lab").nth(index).scrollIntoViewIfNeeded();
    await routedBy(page.locator("xds-lab").nth(index), route);
  }
  assert.equal(fetches(requested, ".wasm"), 1);
});

inChromium("a read-only widget shows its YAML and sends, without the editor", async (page, requested) => {
  await page.goto(host.page(widget("fixed", "readonly")));
  await routedBy(page, "fixed");
  assert.match(await page.locator(".editor-pane").innerText(), /kind: VirtualService/);
  assert.equal((await causing(page, "xdslab-result", () => button(page, "Send").click())).route, "fixed");
  assert.equal(await page.locator("[contenteditable], textarea").count(), 0);
  assert.equal(fetches(requested, "editor.js"), 0);
});

inChromium("ten widgets keep separate state, and leave the host alone", async (page, requested) => {
  const routes = Array.from({ length: 10 }, (_, index) => `rule${index}`);
  const url = `${host.page(routes.map((route) => widget(route)).join(""))}#${encode(scenario("hosts"))}`;
  await page.goto(url);
  const traces = async () => ({
    ...(await page.evaluate(async () => ({ title: document.title, history: history.length, session: sessionStorage.length, databases: await indexedDB.databases() }))),
    ...(await page.context().storageState()),
    url: page.url(),
  });
  const { history } = await traces();
  const labs = await page.locator("xds-lab").all();
  for (const [index, lab] of labs.entries()) {
    await lab.scrollIntoViewIfNeeded();
    await routedBy(lab, routes[index]);
  }
  await rename(labs[3], "rule3", "edited");
  const verdicts = await page.locator(".verdict").allTextContents();
  assert.deepEqual(verdicts.map((verdict) => verdict.match(/"(\w+)"/)[1]), routes.with(3, "edited"));
  assert.equal(fetches(requested, ".wasm"), 1);
  assert.deepEqual(await traces(), { title: "Handbook", history, session: 0, databases: [], cookies: [], origins: [], url });
});

inChromium("in a 600 px column nothing overflows, and nothing traps the wheel", async (page) => {
  const traps = () =>
    page.locator("xds-lab").evaluate((lab) => {
      const scrolls = (element) => /auto|scroll/.test(getComputedStyle(element).overflowY) && element.scrollHeight > element.clientHeight + 1;
      const inside = [...lab.shadowRoot.querySelectorAll("*")];
      return { scrolling: inside.filter(scrolls).map((element) => element.className), width: lab.scrollWidth };
    });
  for (const attributes of [`src="example.yaml"`, `src="example.yaml" readonly`, `lesson="first-match"`]) {
    await page.goto(host.page(`<xds-lab ${attributes}></xds-lab>`));
    await page.locator(".editor-pane").getByText("VirtualService").first().waitFor();
    await page.locator(".card").locator("visible=true").first().waitFor();
    assert.deepEqual(await traps(), { scrolling: [], width: 600 }, attributes);
  }
  await page.goto(host.page(widget("json")));
  await button(page, "Config").click();
  await page.locator(".json-line").first().waitFor();
  assert.deepEqual(await traps(), { scrolling: [], width: 600 }, "Config");
});

inChromium("the theme follows the host's, not the system's, unless it is set", async (page) => {
  await page.goto(host.page(widget("themed")));
  const lab = page.locator("xds-lab");
  await backgroundIs(page, LIGHT);
  await page.evaluate(() => document.body.classList.add("dark"));
  await backgroundIs(page, DARK);
  await lab.evaluate((element) => element.setAttribute("theme", "light"));
  await backgroundIs(page, LIGHT);
  await lab.evaluate((element) => element.classList.add("branded"));
  await backgroundIs(page, "rgb(255, 250, 240)");
  await page.goto(host.page(widget("themed", 'theme="dark"')));
  await backgroundIs(page, DARK);
}, { colorScheme: "dark" });

inChromium("the footer opens the edited scenario in the playground", async (page) => {
  await page.goto(host.page(widget("before")));
  await rename(page, "before", "edited");
  const opened = page.context().waitForEvent("page");
  await page.getByRole("link", { name: "Open in xdslab" }).click();
  await routedBy(await opened, "edited");
  await button(await opened, "Share").waitFor();
});

inChromium("an iframe does the same without a script in the host", async (page, requested) => {
  const framed = (rest) => host.bare(`<iframe title="Lab" width="600" height="800" src="${site.url}index.html?embed${rest}"></iframe>`);
  const frame = page.frameLocator("iframe");
  await page.goto(framed(`&panels=editor+request&readonly&theme=dark#${encode(scenario("framed"))}`));
  await routedBy(frame, "framed");
  await backgroundIs(frame, DARK);
  assert.equal(await frame.locator(".card, .cm-content").or(button(frame, "Share")).count(), 0);
  assert.equal(fetches(requested, "editor.js"), 0);

  await page.goto(framed("#lesson=first-match"));
  await button(frame.locator(".lesson"), "Next").waitFor();
});

inChromium("the Embed dialog previews a snippet that works when pasted", async (page) => {
  const awkward = scenario("pasted");
  awkward.files[0].text += "# </pre> &amp; <b> 한글\n";
  await visit(page, `#${encode(awkward)}`);
  const dialog = await openDialog(page, "Embed");
  await routedBy(dialog, "pasted");
  await page.goto(host.bare(await dialog.getByLabel("Snippet").inputValue()));
  await routedBy(page, "pasted");
  assert.deepEqual((await scenarioOf(page)).files, awkward.files);
});
