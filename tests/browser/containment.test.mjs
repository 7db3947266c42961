/** Nothing that a user writes runs, and nothing leaves the page. */

import assert from "node:assert/strict";
import { encode, scenario } from "./links.mjs";
import { settled } from "./site.mjs";
import { button, inChromium, openDialog, site, visit } from "./suite.mjs";

const MARKUP = `</text></svg>"'><img src=leak.png onerror=ran=1><script>ran=1</script><svg onload=ran=1><image href="leak.png"/>`;
const QUOTED = JSON.stringify(MARKUP);

const mesh = (timeout) => `apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: shop}
spec:
  hosts: [shop]
  http:
  - name: ${QUOTED}
    match: [{headers: {x-note: {exact: ${QUOTED}}}}]
    directResponse: {status: 200, body: {string: ${QUOTED}}}
  - route: [{destination: {host: shop}}]
    timeout: ${timeout}
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: shop}
spec: {host: shop, ${QUOTED}: 1}
---
apiVersion: security.istio.io/v1
kind: RequestAuthentication
metadata: {name: tokens}
spec: {jwtRules: [{issuer: ${QUOTED}, jwksUri: "${site.url}leak.json"}]}
`;

const MARKED_UP = scenario("", {
  title: MARKUP,
  files: [{ name: "shop.yaml", text: mesh("1s") }, { name: MARKUP, text: "" }],
  baseline: [{ name: "shop.yaml", text: mesh("2s") }],
  requests: [{ url: "http://shop/<img/src=leak.png>", headers: { "x-note": MARKUP }, expect: { route: "other" } }],
});

/** Opens each tab and dialog in turn, and calls `look` on each. */
async function tour(page, look) {
  await page.locator(".cm-content").focus();
  await page.locator(".card").first().click();
  await look("the chain");
  const tabs = page.locator(".tabs .tab");
  const seen = [];
  for (let index = 0; index < (await tabs.count()); index++) {
    seen.push(await tabs.nth(index).innerText());
    await tabs.nth(index).click();
    await settled(page);
    await look(seen.at(-1));
  }
  for (const name of ["assumed", "Chain", "Config", "Problems", "Checks", "Diff"]) {
    assert.ok(seen.some((text) => text.includes(name)), `${name} is among ${seen}`);
  }
  await page.getByRole("button", { name: /^Config/ }).click();
  for (const name of ["What applied", "istioctl's tables", "Describe the pod", "Stats"]) {
    await button(page, name).click();
    await settled(page);
    await look(name);
  }
  for (const name of ["Share", "Embed", "Learn"]) {
    const dialog = await openDialog(page, name);
    if (name === "Embed") await dialog.locator(".verdict").waitFor();
    if (name === "Learn") {
      await dialog.locator(".menu-entry").first().waitFor();
      await dialog.getByRole("button", { name: "Reference" }).first().click();
      await page.locator(".reference a").first().waitFor();
    }
    await look(name);
    await page.keyboard.press("Escape");
  }
}

// Without its policy, the page is as exposed as a widget on a host that has none.
inChromium("users' text stays text in every view, the SVG included", async (page, requested) => {
  await visit(page, `#${encode(MARKED_UP)}`);
  assert.match(await page.locator(".lab svg", { hasText: "</text>" }).first().textContent(), /<\/text><\/svg>/);
  assert.ok((await page.locator(".verdict").textContent()).includes(MARKUP));
  await tour(page, async (view) => {
    assert.equal(await page.locator(".lab").locator("img[src], image, script, [onerror], [onload]").count(), 0, view);
  });
  assert.equal(await page.evaluate(() => window.ran), undefined);
  assert.deepEqual(requested.filter((url) => url.includes("leak")), []);
}, { bypassCSP: true });

inChromium("the page asks only for its own files, and keeps to its policy", async (page, requested) => {
  const [complaints, answers] = [[], []];
  await page.exposeFunction("complain", (what) => complaints.push(what));
  await page.addInitScript(() => addEventListener("securitypolicyviolation", (event) => window.complain(event.violatedDirective)));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("websocket", (socket) => complaints.push(socket.url()));
  page.context().on("response", (response) => answers.push(`${response.request().method()} ${response.status()}`));
  await visit(page, `#${encode(MARKED_UP)}`);
  await tour(page, () => undefined);
  await page.locator(".editor-pane .tab").first().click();
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("kind");
  await page.locator(".cm-completionLabel").first().waitFor();
  await visit(page, "#lesson=first-match");
  await page.locator(".lesson").waitFor();

  assert.deepEqual(complaints, []);
  assert.deepEqual(requested.filter((url) => !url.startsWith(site.url) || url.includes("?")), []);
  assert.deepEqual([...new Set(answers)], ["GET 200"]);
  for (const name of ["worker.js", "help.js", "schema.json", "markdown.js", "reference.md"]) {
    assert.ok(requested.some((url) => url.endsWith(`/${name}`)), `the tour loads ${name}`);
  }

  // The policy is in force, and the listener hears it.
  await page.evaluate(() => document.body.setAttribute("style", "color: red"));
  while (!complaints.includes("style-src-attr")) await page.waitForTimeout(20);
});
