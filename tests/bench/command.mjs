/** Measures the command's CPU time and peak memory, with GNU time. `$XDSLAB_BIN` is a release build. */

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { findProgram } from "../browser/site.mjs";
import { mesh } from "./mesh.mjs";
import { percentile } from "./report.mjs";

const RUNS = 11;
/** Linux hands a virtual machine's free memory back to its host after 2 s. */
const IDLE_MS = 4000;
const time = findProgram("GNU_TIME", ["gtime", "time"]);

/** The mean of several runs, back to back. */
function measure(args, repeats) {
  const script = Array(repeats).fill('"$@"').join(" && ");
  const line = ["-f", "%U %S %M", "sh", "-c", script, "sh", process.env.XDSLAB_BIN, ...args];
  const { status, stderr } = spawnSync(time, line, { stdio: ["ignore", "ignore", "pipe"], encoding: "utf8" });
  if (status !== 0) throw new Error(`xdslab ${args.join(" ")} failed: ${stderr}`);
  const [user, system, kibibytes] = stderr.trim().split("\n").at(-1).split(" ").map(Number);
  return { ms: (1000 * (user + system)) / repeats, mb: (kibibytes * 1024) / 1e6 };
}

/**
 * Memory that has been handed back costs several times as much to touch, so sizes are only compared
 * from the same start. GNU time drops what is under 10 ms, so a short warm run is repeated.
 */
async function coldAndWarm(args, repeats) {
  await setTimeout(IDLE_MS);
  return { cold: measure(args, 1), warm: measure(args, repeats) };
}

function medians(runs) {
  const median = (key) => percentile(runs.map((run) => run[key]), 0.5);
  return { ms: median("ms"), mb: median("mb") };
}

const folder = mkdtempSync(path.join(tmpdir(), "xdslab-bench-"));
const files = [1000, 10_000].map((services) => {
  const file = path.join(folder, `${services}.yaml`);
  writeFileSync(file, mesh(services));
  return file;
});
for (const verb of ["proxy-config all -o json", "analyze"]) {
  const samples = [[], []];
  // In turns, so that a machine whose speed drifts treats both alike.
  for (let run = 0; run < RUNS; run++) {
    for (const [size, file] of files.entries()) {
      samples[size].push(await coldAndWarm([...verb.split(" "), "-f", file], size ? 1 : 10));
    }
  }
  for (const start of ["warm", "cold"]) {
    const [small, large] = samples.map((all) => medians(all.map((sample) => sample[start])));
    const figures = ({ ms, mb }) => `${ms.toFixed(0)} ms of CPU, ${mb.toFixed(0)} MB`;
    const growth = `${(large.ms / small.ms).toFixed(1)} and ${(large.mb / small.mb).toFixed(1)} times`;
    const sizes = `1,000 services ${figures(small)}; 10,000 ${figures(large)} (${growth})`;
    console.log(`${verb}, ${start}: ${sizes}; median of ${RUNS}`);
  }
}
rmSync(folder, { recursive: true });
