/** What is pasted or typed into the request box, in Chromium. */

import assert from "node:assert/strict";
import { settled } from "./site.mjs";
import { button, inChromium, openDialog, routedBy, scenarioOf, visit } from "./suite.mjs";

const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };
const url = (page) => page.getByLabel("URL", { exact: true });

async function paste(page, field, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await field.focus();
  await page.keyboard.press("Control+A");
  await page.keyboard.press("Control+V");
}

inChromium("a pasted curl command is sent, and can be copied back", async (page) => {
  await visit(page);
  await paste(page, url(page), "$ kubectl exec deploy/sleep -- curl -s reviews:9080/x \\\n  -H 'end-user: jason' | jq");
  await routedBy(page, "jason");
  assert.equal(await url(page).inputValue(), "http://reviews:9080/x");
  await page.getByText("Your files have no pod sleep").waitFor();
  const dialog = await openDialog(page, "Share");
  await button(dialog, "Copy as curl").click();
  await dialog.getByText("Command copied.").waitFor();
  assert.equal(
    await page.evaluate(() => navigator.clipboard.readText()),
    "kubectl exec pod/client -n default -- curl http://reviews:9080/x -H 'end-user: jason'",
  );
}, CLIPBOARD);

inChromium("what cannot be read is kept, with the cause", async (page) => {
  await visit(page);
  const command = 'curl "http://$HOST/" \\\n  -H "end-user: jason"';
  await paste(page, url(page), command);
  await page.getByRole("alert").getByText("$HOST").waitFor();
  assert.equal(await page.getByLabel("Pasted text").inputValue(), command);
  await page.getByLabel("Pasted text").fill(command.replace("$HOST", "reviews:9080"));
  await button(page, "Send").click();
  await routedBy(page, "jason");
  await url(page).fill("curl -x proxy reviews");
  await url(page).press("Enter");
  await page.getByRole("alert").getByText("-x").waitFor();
  assert.equal(await url(page).inputValue(), "curl -x proxy reviews");
}, CLIPBOARD);

inChromium("header lines fill rows, and the rules' names are suggested", async (page) => {
  await visit(page);
  const offered = (field) => field.evaluate((input) => [...input.list.options].map((option) => option.value));
  assert.ok((await offered(url(page))).includes("http://reviews:9080/api"));
  await button(page, "+ header").click();
  assert.ok((await offered(page.getByLabel("Name of header 1"))).includes("end-user"));
  await paste(page, page.getByLabel("Name of header 1"), "Accept: */*\nEnd-User: jason");
  assert.deepEqual(await offered(page.getByLabel("Value of header 2")), ["jason"]);
  await url(page).fill("reviews:9080");
  await url(page).press("Enter");
  await routedBy(page, "jason");
}, CLIPBOARD);

inChromium("an access-log line is replayed and compared", async (page) => {
  await visit(page);
  const cluster = "outbound|9080|v2|reviews.default.svc.cluster.local";
  const line = `[2026-01-02T03:04:05.678Z] "GET /x HTTP/1.1" 200 - via_upstream - "-" 0 9 3 2 "-" "-" "7" "reviews:9080" "10.1.0.7:9080" ${cluster} 10.1.0.2:1 10.96.0.5:9080 10.1.0.2:2 - jason`;
  await paste(page, url(page), line);
  await page.locator(".against-log", { hasText: "route jason, here" }).waitFor();
  await paste(page, url(page), "end-user: jason");
  await button(page, "Send").click();
  await page.locator(".against-log", { hasText: "As in the log line" }).waitFor();
}, CLIPBOARD);

inChromium("the example's request goes once it has nothing to do with the YAML", async (page) => {
  await visit(page);
  const rules = "apiVersion: networking.istio.io/v1\nkind: VirtualService\nmetadata: {name: shop}\n"
    + "spec: {hosts: [shop], http: [{name: mine, route: [{destination: {host: shop}}]}]}\n";
  await paste(page, page.locator(".cm-content"), rules);
  await page.getByRole("button", { name: /^Try http:\/\/shop/ }).click();
  await routedBy(page, "mine");
  await settled(page);
  assert.deepEqual((await scenarioOf(page)).requests.map((request) => new URL(request.url).hostname), ["shop"]);
}, CLIPBOARD);
