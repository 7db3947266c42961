/** What the Learn dialog says besides its menu, in Chromium. */

import assert from "node:assert/strict";
import { texts } from "./site.mjs";
import { inChromium, openDialog, visit } from "./suite.mjs";

inChromium("Learn states the versions and the score", async (page) => {
  await visit(page);
  const dialog = await openDialog(page, "Learn");
  assert.match(await dialog.innerText(), /matches Istio 1\.\d+ and Envoy 1\.\d+, and passes \d+ of \d+ checks/);
});

inChromium("the reference can be searched", async (page) => {
  await visit(page);
  const dialog = await openDialog(page, "Learn");
  await dialog.getByRole("button", { name: /^Reference/ }).click();
  const rows = dialog.locator("tr:visible:has(td)");
  await rows.first().waitFor();
  const [all, search] = [await rows.count(), dialog.getByLabel("Search the reference")];
  await search.fill("used urx");
  assert.deepEqual(await texts(page, ".reference td:first-child:visible"), ["URX retries used up"]);
  assert.deepEqual(await texts(page, ".reference strong:visible"), ["Flags"]);
  await search.fill("no such words");
  await dialog.getByText("No row has all of these words.").waitFor();
  await search.fill("");
  assert.equal(await rows.count(), all);
});
