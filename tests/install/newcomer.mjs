/** Someone outside the checkout, with a git repository of the working tree to install from. */

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { availableParallelism, homedir, setPriority } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT } from "../browser/site.mjs";
import { Desk } from "../manual/desk.mjs";

const TARGET = path.resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
const CARGO_HOME = process.env.CARGO_HOME ?? path.join(homedir(), ".cargo");
const DAY = 24 * 60 * 60;

// These tests compile beside the browser tests, which must not starve. Children inherit both.
setPriority(19);
process.env.CARGO_BUILD_JOBS ??= String(Math.max(1, availableParallelism() - 1));
// `cargo xtask` describes itself in these. Build scripts that watch them would run again.
for (const name of Object.keys(process.env).filter((name) => /^CARGO_(PKG|MANIFEST)_/.test(name))) {
  Reflect.deleteProperty(process.env, name);
}

/** Commits what `git add --all` would, so that uncommitted work is tested and ignored files are missed. */
async function commitWorkingTree(desk, folder) {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const names = execFileSync("git", listing, { cwd: ROOT, encoding: "utf8" }).split("\0");
  for (const name of names.filter((name) => name && existsSync(path.join(ROOT, name)))) {
    cpSync(path.join(ROOT, name), desk.path(`${folder}/${name}`));
  }
  const commit = "git -c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Snapshot";
  await desk.run(`git init -q && git add --all && ${commit}`, { inside: folder });
}

/**
 * Starts a target folder with the checkout's compiled dependencies. It is a copy, since cargo gives
 * a workspace's crates the same file names wherever it is, and would overwrite the checkout's.
 */
function copyDependencies(target) {
  const isWanted = (file) => {
    const [, kind, name = ""] = path.relative(TARGET, file).split(path.sep);
    return !/^(lib)?(xdslab|xtask)/.test(name) && (kind !== "deps" || !name || name.includes("."));
  };
  for (const folder of ["debug/.fingerprint", "debug/build", "debug/deps"]) copyBuilt(folder, target, isWanted);
}

function copyBuilt(folder, target, filter = () => true) {
  const from = path.join(TARGET, folder);
  if (existsSync(from)) cpSync(from, path.join(target, folder), { recursive: true, preserveTimestamps: true, filter });
}

/**
 * Spares the minutes that the release wasm takes: `cargo xtask test` has just compiled it from the
 * same sources. Dated ahead, it is newer than a clone's files. Cargo still misses one that is absent.
 */
export function reuseReleaseWasm(desk) {
  const target = desk.env.CARGO_TARGET_DIR;
  for (const folder of ["wasm", "wasm32-unknown-unknown/wasm"].filter((name) => existsSync(path.join(TARGET, name)))) {
    copyBuilt(folder, target);
    for (const name of readdirSync(path.join(target, folder), { recursive: true })) {
      const time = statSync(path.join(TARGET, folder, name)).mtimeMs / 1000 + DAY;
      utimesSync(path.join(target, folder, name), time, time);
    }
  }
}

/** Cargo keeps a copy of each repository that it fetches, under the repository's name. */
function forgetFetched(name) {
  for (const folder of ["git/db", "git/checkouts"].map((part) => path.join(CARGO_HOME, part)).filter(existsSync)) {
    const copies = readdirSync(folder).filter((entry) => entry.startsWith(`${name}-`));
    for (const copy of copies) rmSync(path.join(folder, copy), { recursive: true });
  }
}

/** A desk whose `$REPOSITORY` is the URL of the folder `clone`. */
export async function arrive() {
  const desk = new Desk([]);
  const clone = path.basename(desk.folder).toLowerCase();
  after(() => {
    desk.remove();
    forgetFetched(clone);
  });
  Object.assign(desk.env, { REPOSITORY: pathToFileURL(desk.path(clone)).href, CARGO_TARGET_DIR: desk.path("target") });
  await commitWorkingTree(desk, clone);
  copyDependencies(desk.path("target"));
  return { desk, clone };
}
