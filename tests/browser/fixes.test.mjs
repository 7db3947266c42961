/** A problem's fix, and the two ways to undo it, in Chromium. */

import assert from "node:assert/strict";
import { causing, paste } from "./site.mjs";
import { button, inChromium, visit } from "./suite.mjs";

const HEAD = `apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: web}
spec:
  hosts: [web]
  http:
`;
const REST = `  - name: rest
    directResponse: {status: 201}
`;
const API = `  # The new API.
  - name: api
    match: [{uri: {prefix: /api}}]
    directResponse: {status: 202}
`;

const text = (page) => page.locator("xds-lab").evaluate((lab) => lab.scenario.files[0].text);

inChromium("a fix moves a rule with its comment, and can be undone", async (page) => {
  const changed = (action) => causing(page, "xdslab-change", action);
  const fix = () => changed(() => button(page, 'Move it above rule "rest"').click());
  await visit(page);
  await paste(page, HEAD + REST + API);
  await page.getByRole("button", { name: /^Problems/ }).click();
  await fix();
  assert.equal(await text(page), HEAD + API + REST);
  await page.getByText("No problems found.").waitFor();

  await page.locator(".cm-content").focus();
  await changed(() => page.keyboard.press("Control+z"));
  assert.equal(await text(page), HEAD + REST + API);

  await fix();
  await changed(() => button(page, "Undo").click());
  assert.equal(await text(page), HEAD + REST + API);
});
