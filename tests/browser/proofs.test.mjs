/** What proofs add to the page, in Chromium. */

import assert from "node:assert/strict";
import { causing, paste } from "./site.mjs";
import { button, inChromium, visit } from "./suite.mjs";

const RULES = `apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: web}
spec:
  hosts: [web]
  http:
  - name: api
    match: [{uri: {prefix: /api}}]
    directResponse: {status: 201}
  - name: cart
    match: [{uri: {regex: "/api/cart/[0-9]+"}}]
    directResponse: {status: 202}
  - name: beta
    match: [{headers: {x-beta: {exact: "yes"}}}]
    directResponse: {status: 203}
`;

const pressed = (page, control) => causing(page, "xdslab-result", () => control.click());

inChromium("a dead rule is greyed, and its problem has a request to try", async (page) => {
  await visit(page);
  await paste(page, RULES);
  await page.locator(".card.shadowed", { hasText: "cart" }).click();
  await page.locator(".inspector", { hasText: 'rule "api" (line 7) is tried first' }).waitFor();
  assert.equal(await button(page, "Try this route").count(), 0);
  await page.getByRole("button", { name: /^Problems/ }).click();
  const row = page.locator(".problems li", { hasText: "IST0130" });
  const result = await pressed(page, row.getByRole("button", { name: "Try it" }));
  assert.equal(result.route, "api");
});

inChromium("a live route sends a request that reaches it", async (page) => {
  await visit(page);
  await paste(page, RULES);
  await page.locator(".card", { hasText: "3 beta" }).click();
  assert.equal((await pressed(page, button(page, "Try this route"))).status, 203);
});

inChromium("a broken document loses the warnings of its last good version", async (page) => {
  await visit(page);
  await paste(page, RULES);
  await page.getByRole("button", { name: /^Problems/ }).click();
  const dead = page.locator(".problems li", { hasText: "IST0130" });
  await dead.waitFor();
  await paste(page, RULES.replace("/api/cart/[0-9]+\"}}]", "/cart"));
  await page.locator(".stale-mark").waitFor();
  await dead.waitFor({ state: "detached" });
  await paste(page, RULES);
  await dead.waitFor();
});

inChromium("coverage says that dead rules are not counted", async (page) => {
  await visit(page);
  await button(page, "Pin as a check").click();
  await page.getByRole("button", { name: /^Checks/ }).click();
  await page.locator(".coverage").waitFor();
  assert.equal(await page.getByText("Dead rules are not counted").count(), 0);
  await paste(page, RULES);
  await button(page, "See which they are").click();
  await page.locator(".problems li", { hasText: "IST0130" }).waitFor();
});
