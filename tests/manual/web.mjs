/** Runs the manual's HTML, CSS, page scripts and content security policy in Chromium. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after } from "node:test";
import { encode, scenario } from "../browser/links.mjs";
import { launch, send, serve } from "../browser/site.mjs";
import { blocksIn, promised } from "./pages.mjs";

const LAB = "https://lab.example.com";
const site = await serve(undefined, "/xdslab/");
const browser = await launch();
after(async () => {
  await browser.close();
  site.close();
});

/** The widget that the manual's scripts, styles and policy are for. */
const WIDGET = blocksIn("html", "docs/embedding.md")[0];

/** Shows `html` in a page of its own origin, with the built site wherever it names xdslab's files. */
async function show(t, html, policy) {
  const body = html.replaceAll(`${LAB}/`, site.url).replaceAll('"/xdslab/', `"${site.url}`);
  const header = policy?.replaceAll(LAB, new URL(site.url).origin).replaceAll("\n", " ");
  const host = createServer((_, response) => {
    response.writeHead(200, { "content-type": "text/html; charset=utf-8", ...(header && { "content-security-policy": header }) });
    response.end(`<!doctype html>${body}`);
  });
  await once(host.listen(0, "127.0.0.1"), "listening");
  const context = await browser.newContext({ viewport: { width: 1200, height: 900 } });
  t.after(async () => {
    await context.close();
    host.close();
  });
  const page = await context.newPage();
  const logged = [];
  page.on("console", (message) => message.type() === "log" && logged.push(message.text()));
  await page.goto(`http://127.0.0.1:${host.address().port}/`);
  return { page, logged };
}

async function assertAnswers(page) {
  const { status, app } = await send(page, { url: "http://reviews/" });
  assert.equal(status, 200);
  assert.match(app, /^default\/reviews-/);
}

export async function showHtml({ text, t }) {
  const { page } = await show(t, text.replace("v1.…", encode(scenario("framed"))));
  if (!text.includes("<iframe")) return assertAnswers(page);
  await page.frameLocator("iframe").locator(".verdict", { hasText: '200 via route "framed"' }).waitFor();
}

export async function runPageScript({ text, t }) {
  const { page, logged } = await show(t, `${WIDGET}<script type="module">${text}\n</script>`);
  await page.locator(".verdict").waitFor();
  if (!logged.length) await page.waitForEvent("console");
  assert.equal(logged.join("\n"), promised(text));
}

/** Each declaration must change how the widget looks. */
export async function applyCss({ text, t }) {
  const { page } = await show(t, WIDGET);
  await assertAnswers(page);
  const looks = () =>
    page.locator("xds-lab").evaluate((lab) =>
      [...lab.shadowRoot.querySelectorAll(".lab, button")]
        .map((part) => getComputedStyle(part))
        .map((style) => [style.color, style.background, style.border, style.borderRadius, style.font].join())
        .join(),
    );
  const [, selector, declarations] = /^([^{]*){([^{}]*)}$/.exec(text);
  for (const declaration of declarations.split(";").filter((part) => part.trim())) {
    const before = await looks();
    await page.addStyleTag({ content: `${selector} { ${declaration} }` });
    assert.notEqual(await looks(), before, `${declaration} changes nothing`);
  }
}

export async function enforcePolicy({ text, t }) {
  const { page } = await show(t, WIDGET, text);
  await assertAnswers(page);
  await page.locator(".cm-content").waitFor();
}
