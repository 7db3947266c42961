/** What leaves the page through Share, and what comes back in. */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { decode, encode, scenario, yaml } from "./links.mjs";
import { paste, send, xdslab } from "./site.mjs";
import { button, inChromium, openDialog, routedBy, scenarioOf, visit } from "./suite.mjs";

const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };
const PASSWORD = "aHVudGVyMi1odW50ZXIy";
const SECRET = `---
apiVersion: v1
kind: Secret
metadata:
  name: login
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"kind":"Secret","data":{"password":"${PASSWORD}"}}
data:
  password: ${PASSWORD}
`;

/** Waits until the dialog says that `what` is copied, and resolves to the clipboard's text. */
async function copied(page, what) {
  await page.getByText(`${what} copied.`).waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

async function copyMarkdown(page) {
  await copied(page, "Link");
  await button(page, "Copy as Markdown").click();
  return copied(page, "Markdown");
}

async function download(page) {
  const started = page.waitForEvent("download");
  await button(page, "Download").click();
  const file = await started;
  return { name: file.suggestedFilename(), mimeType: "text/plain", buffer: await readFile(await file.path()) };
}

async function drop(page, files) {
  const dataTransfer = await page.evaluateHandle((dropped) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(dropped)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.locator(".views-pane").dispatchEvent("drop", { dataTransfer });
}

inChromium("Share copies the link that it shows, at once and on request", async (page) => {
  await visit(page, `#${encode(scenario("copied"))}`);
  const dialog = await openDialog(page, "Share");
  const link = await copied(page, "Link");
  await copyMarkdown(page);
  await button(page, "Copy link").click();
  assert.equal(await copied(page, "Link"), link);
  assert.equal(link, await dialog.getByLabel("Link", { exact: true }).inputValue());
  assert.deepEqual(decode(link).files, scenario("copied").files);
  assert.doesNotMatch(await dialog.innerText(), /Secret|authorization/);
}, CLIPBOARD);

inChromium("Markdown holds the YAML, the request, the verdict and the link", async (page) => {
  await visit(page, `#${encode(scenario("reported"))}`);
  await openDialog(page, "Share");
  const markdown = await copyMarkdown(page);
  for (const part of [`\`\`\`yaml\n${yaml("reported")}\`\`\``, "http://shop/", 'via route "reported"']) {
    assert.ok(markdown.includes(part), `${part} is missing from:\n${markdown}`);
  }
  assert.deepEqual(decode(markdown).files, scenario("reported").files);
}, CLIPBOARD);

inChromium("Secret data stays out of all that is shared, and the user is told", async (page) => {
  await visit(page, `#${encode(scenario("open"))}`);
  await paste(page, yaml("secret") + SECRET);
  const dialog = await openDialog(page, "Share");
  await dialog.getByText("Removed the values of the Secret login").waitFor();
  const linked = JSON.stringify(decode(await copied(page, "Link")));
  const markdown = await copyMarkdown(page);
  const file = await download(page);
  await page.keyboard.press("Escape");
  const snippet = await (await openDialog(page, "Embed")).getByLabel("Snippet").inputValue();
  const saved = file.buffer.toString();
  for (const shared of [linked, markdown, JSON.stringify(decode(markdown)), saved, snippet]) {
    assert.match(shared, /name: login/);
    assert.ok(!shared.includes(PASSWORD), shared);
  }
  await page.keyboard.press("Escape");
  assert.equal((await scenarioOf(page)).files[0].text, yaml("secret") + SECRET);
}, CLIPBOARD);

inChromium("a request that carries a credential gets a warning", async (page) => {
  await visit(page, `#${encode(scenario("open"))}`);
  for (const name of ["Authorization", "cookie"]) {
    await send(page, { url: "http://shop/", headers: { [name]: "made-up" } });
    await (await openDialog(page, "Share")).getByText(new RegExp(name, "i")).waitFor();
    await page.keyboard.press("Escape");
  }
});

inChromium("a downloaded file opens again, and runs on the command line", async (page) => {
  await visit(page, `#${encode(scenario("saved", { seed: 7, notes: "한글, 中文" }))}`);
  const saved = await scenarioOf(page);
  await openDialog(page, "Share");
  const file = await download(page);
  assert.equal(JSON.parse(xdslab(["test", "-", "-o", "json"], file.buffer)).results[0].route, "saved");

  await page.keyboard.press("Escape");
  await visit(page, `#${encode(scenario("other"))}`);
  await routedBy(page, "other");
  const chooser = page.waitForEvent("filechooser");
  await (await openDialog(page, "Share")).getByText("Open a file").click();
  await (await chooser).setFiles(file);
  await routedBy(page, "saved");
  assert.deepEqual(await scenarioOf(page), saved);
});

inChromium("a scenario or YAML files can be dropped on the page", async (page) => {
  await visit(page);
  await drop(page, { "saved.json": JSON.stringify(scenario("dropped")) });
  await routedBy(page, "dropped");

  const dropped = { "a.yaml": yaml("first").replaceAll("shop", "a"), "b.yaml": yaml("second").replaceAll("shop", "b") };
  await drop(page, dropped);
  await page.getByRole("button", { name: /^b\.yaml/ }).waitFor();
  assert.equal((await send(page, { url: "http://a/" })).route, "first");
  assert.equal((await send(page, { url: "http://b/" })).route, "second");
});

const HOSTILE = `**Bold** and [a page](https://docs.example/page).

<script>window.ran = true</script>

Inline <img src="x.png" onerror="window.ran = true"> and <iframe src="frame.html"></iframe> <style>* { display: none }</style>

![remote](picture.png) [script](javascript:window.ran=true) [mixed](JaVaScRiPt:window.ran=true)
[entity](java&#115;cript:window.ran=true) [data](data:text/html,hi) [relative](other.html) <javascript:window.ran=true>`;

// Without its policy, the page is as exposed as a widget on a host that has none.
inChromium("Markdown from a stranger stays inert", async (page, requested) => {
  const step = { title: "<img src=title.png>", text: HOSTILE, hint: HOSTILE, solution: { text: HOSTILE } };
  const task = [{ url: "http://shop/", expect: { status: 404 } }];
  for (const [route, more, buttons] of [
    ["notes", { notes: HOSTILE }, []],
    ["steps", { steps: [{ ...step, task }] }, ["Hint", "Show solution"]],
  ]) {
    await visit(page, `#${encode(scenario(route, more))}`);
    await routedBy(page, route);
    for (const name of buttons) await page.getByText(name, { exact: true }).click();
    await page.locator("strong", { hasText: "Bold" }).nth(buttons.length).waitFor();
    const lab = page.locator(".lab");
    assert.equal(await lab.locator("script, img[src], iframe, style, [onerror]").count(), 0);
    const targets = await lab.locator("a[href]").evaluateAll((links) => links.map((link) => link.href));
    assert.deepEqual([...new Set(targets)], ["https://docs.example/page"]);
    assert.equal(await page.evaluate(() => window.ran), undefined);
  }
  assert.deepEqual(requested.filter((url) => /\.png|frame\.html/.test(url)), []);
}, { bypassCSP: true });

inChromium(
  "the chain is saved as SVG, and copied as Mermaid",
  async (page) => {
    await visit(page);
    const dialog = await openDialog(page, "Share");
    const saved = page.waitForEvent("download");
    await button(dialog, "Save as SVG").click();
    const svg = await readFile(await (await saved).path(), "utf8");
    assert.match(svg, /^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"/);
    assert.match(svg, /<text[^>]* fill="rgb\([^>]*>1 jason</);
    await button(dialog, "Copy as Mermaid").click();
    await dialog.getByText("Mermaid copied.").waitFor();
    const chart = await page.evaluate(() => navigator.clipboard.readText());
    assert.match(chart, /^flowchart LR\n {2}subgraph n\d+\["reviews:9080"\]/);
    assert.match(chart, /n\d+ -->\|"75#37;"\| n\d+/);
  },
  CLIPBOARD,
);
