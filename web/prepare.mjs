/** Builds the package when npm packs it or installs it from git. */

import { spawnSync } from "node:child_process";
import process from "node:process";

const built = spawnSync("cargo", ["xtask", "build"], { stdio: ["ignore", process.stderr, process.stderr] });
if (built.error) {
  console.error("xdslab is built from Rust, and `cargo` is not on PATH. Install it from https://rustup.rs, and try again.");
}
process.exit(built.status ?? 1);
