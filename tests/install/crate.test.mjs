/** The crate, as a dependency of a new one, runs each Rust program of the manual. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { blocksIn, promised } from "../manual/pages.mjs";
import { arrive } from "./newcomer.mjs";

const ADD = `cargo add xdslab --git "$REPOSITORY"`;

const { desk, clone } = await arrive();

test(ADD, async () => {
  // The lock file keeps other crates' new releases out of the test.
  await desk.run(`cargo new --vcs none app; cp ${clone}/Cargo.lock app; cd app; ${ADD}`);
  for (const program of blocksIn("rust")) {
    desk.write("app/src/main.rs", program);
    await desk.run("cargo build", { inside: "app" });
    assert.equal(await desk.run("target/debug/app"), promised(program));
  }
});
