/** The three uses, in Chromium and in Firefox. Puppeteer drives both as they are installed. */

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import puppeteer from "puppeteer-core";
import { serveHost } from "./host.mjs";
import { encode, scenario } from "./links.mjs";
import { findChromium, findProgram, fixture, serve } from "./site.mjs";

const BROWSERS = {
  Chromium: {
    executablePath: findChromium(),
    // Chromium refuses to start its sandbox as root, which CI is.
    args: process.getuid?.() === 0 ? ["--no-sandbox"] : [],
  },
  Firefox: { browser: "firefox", executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]) },
};

const site = await serve();
const host = await serveHost(site);
after(() => [site, host].forEach((server) => server.close()));

/** Waits for an enabled element of the lab whose text matches. */
function find(page, selector, pattern = /(?:)/) {
  const search = (css, source) => {
    const all = document.querySelector("xds-lab")?.shadowRoot?.querySelectorAll(css) ?? [];
    return [...all].find((element) => !element.disabled && new RegExp(source).test(element.textContent.trim()));
  };
  return page.waitForFunction(search, { polling: 20, timeout: 20_000 }, selector, pattern.source).catch((cause) => {
    throw new Error(`no ${selector} matches ${pattern}`, { cause });
  });
}

async function click(page, selector, pattern) {
  await (await find(page, selector, pattern)).click();
}

const press = (page, name) => click(page, "button", new RegExp(`^${name}$`));

function texts(page, selector) {
  return page.$eval("xds-lab", (lab, css) => [...lab.shadowRoot.querySelectorAll(css)].map((it) => it.textContent), selector);
}

async function outcome(page) {
  await find(page, '.outcome[aria-busy="false"]');
  return texts(page, ".verdict, .step, .tally");
}

async function typeAtEndOf(page, line, text) {
  await click(page, ".cm-line", line);
  await page.keyboard.press("End");
  await page.keyboard.type(text);
}

async function roundTrip(page, newPage) {
  const files = [{ name: "lab.md", text: fixture("lab.md") }];
  const requests = [{ url: "http://reviews:9080/flaky" }, { url: "http://reviews:9080/", count: 1000 }];
  const upstreams = { "default/reviews-broken": "status:502" };
  await page.goto(`${site.url}#${encode({ version: 1, seed: 7, files, upstreams, requests })}`);
  await typeAtEndOf(page, /name: flaky/, "-한글");
  await find(page, ".card", /flaky-한글/);
  await find(page, ".by-cluster");
  const tallies = await outcome(page);
  await click(page, ".chip", /flaky/);
  await find(page, ".verdict", /^502 via route "flaky-한글"/);
  await press(page, "Config");
  await find(page, ".json-line");
  const [trace, json] = [await outcome(page), await texts(page, ".json-line")];
  await press(page, "Share");
  const link = await (await find(page, "dialog input[readonly]")).evaluate((field) => field.value);

  const other = await newPage();
  await other.goto(link);
  await find(other, ".verdict", /^502/);
  await find(other, ".json-line");
  assert.deepEqual(await outcome(other), trace);
  assert.deepEqual(await texts(other, ".json-line"), json);
  await click(other, ".chip", /×1,000/);
  await find(other, ".by-cluster");
  assert.deepEqual(await outcome(other), tallies);
}

async function brokenLinks(page) {
  const good = encode(scenario("good"));
  for (const [link, message] of [
    [good.slice(0, -30), /cut short/],
    [`${good.slice(0, 40)}%E2%80%A6${good.slice(60)}`, /mangled|chat/],
    [good.replace("v1.", "v2."), /newer/],
    [encode(scenario("huge", { notes: " ".repeat(40_000_000) })), /limit|more than/],
  ]) {
    await page.goto("about:blank");
    await page.goto(`${site.url}#${link}`);
    await find(page, ".notice", message);
  }
}

async function embedUnderPolicy(page) {
  await page.goto(host.page(`<div class="tall"></div><xds-lab link="${encode(scenario("embedded"))}"></xds-lab>`));
  const violations = await page.evaluateHandle(() => {
    const heard = [];
    addEventListener("securitypolicyviolation", (event) => heard.push(`${event.violatedDirective} ${event.blockedURI}`));
    document.querySelector("xds-lab").scrollIntoView();
    return heard;
  });
  await find(page, ".verdict", /^200 via route "embedded"/);
  await typeAtEndOf(page, /name: embedded/, "2");
  await find(page, ".verdict", /^200 via route "embedded2"/);
  await press(page, "Send");
  await find(page, ".chip");
  const display = await (await find(page, ".cm-editor")).evaluate((editor) => getComputedStyle(editor).display);
  assert.equal(display, "flex", "the editor's styles apply");
  assert.deepEqual(await violations.jsonValue(), []);
}

async function wholeLesson(page) {
  await page.goto(`${site.url}#lesson=first-match`);
  await find(page, ".lesson");
  const { steps } = await page.$eval("xds-lab", (lab) => lab.scenario);
  assert.ok(steps.some((step) => step.predict) && steps.some((step) => step.task));
  for (const [index, step] of steps.entries()) {
    await find(page, ".lesson h3", new RegExp(step.title.replace(/\W/g, ".")));
    if (step.predict) {
      await click(page, ".choice");
      await find(page, ".choice.right");
      assert.equal((await texts(page, ".choice.right")).length, 1);
    }
    if (step.task) {
      await find(page, ".check:not(.passed)");
      await click(page, "summary", /Hint/);
      await click(page, "summary", /Show solution/);
      await press(page, "Apply it");
      await find(page, ".ask", /every check passes/);
      assert.equal((await texts(page, ".check.passed")).length, step.task.length);
    }
    await press(page, index + 1 < steps.length ? "Next" : "Finish");
  }
  await find(page, ".lesson-foot", /Lesson complete/);
}

for (const [name, options] of Object.entries(BROWSERS)) {
  describe(name, () => {
    let browser;
    before(async () => (browser = await puppeteer.launch({ ...options, defaultViewport: { width: 1440, height: 900 } })));
    after(() => browser?.close());

    for (const [title, body] of Object.entries({
      "a shared link shows the same view, trace and tallies": roundTrip,
      "a broken link says how it is broken": brokenLinks,
      "a widget works on a foreign origin under a strict policy": embedUnderPolicy,
      "a lesson can be worked from start to end": wholeLesson,
    })) {
      test(title, { timeout: 90_000 }, async (t) => {
        const thrown = [];
        // Each page has a profile of its own, so nothing reaches another through storage.
        const newPage = async () => {
          const context = await browser.createBrowserContext();
          t.after(() => context.close());
          return (await context.newPage()).on("pageerror", (error) => thrown.push(error.message));
        };
        await body(await newPage(), newPage);
        assert.deepEqual(thrown, []);
      });
    }
  });
}
