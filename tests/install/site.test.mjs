/** The site, built from what git holds: as an npm package, and by the README's first command. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launch } from "../browser/site.mjs";
import { blocksIn, promised } from "../manual/pages.mjs";
import { arrive, reuseReleaseWasm } from "./newcomer.mjs";

const INSTALL = `npm install "git+$REPOSITORY"`;
const SERVE = `cargo xtask serve`;

const { desk, clone } = await arrive();
reuseReleaseWasm(desk);
Object.assign(desk.env, { npm_config_prefer_offline: "true", npm_config_audit: "false" });

test(INSTALL, async () => {
  const [example] = blocksIn("js", "docs/library.md");
  desk.write("app/package.json", '{"type": "module"}');
  desk.write("app/example.js", example);
  await desk.run(INSTALL, { inside: "app" });
  assert.equal(await desk.run("node example.js", { inside: "app" }), promised(example));
});

test(SERVE, async (t) => {
  // xtask has the path of the clone that compiled it, and npm's is gone.
  await desk.run("touch crates/xtask/src/main.rs", { inside: clone });
  const server = desk.start(`${SERVE} --port 0`, clone);
  t.after(server.stop);
  let url;
  while (!(url = /Serving on (\S+) /.exec(server.output())?.[1])) {
    assert.equal(await Promise.race([server.exited, sleep(200)]), undefined, server.output());
  }
  const browser = await launch();
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(url);
  await page.locator(".verdict", { hasText: '200 via route "api"' }).waitFor();
});
