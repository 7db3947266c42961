/** Measures the command's CPU time and peak memory, with GNU time. `$XDSLAB_BIN` is a release build. */

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { findProgram } from "../browser/site.mjs";
import { mesh } from "./mesh.mjs";
import { percentile } from "./report.mjs";

const RUNS = 11;
const time = findProgram("GNU_TIME", ["gtime", "time"]);

/** GNU time drops what is under 10 ms, so a short run is repeated, and gives the mean. */
function measure(args, repeats) {
  const script = Array(repeats).fill('"$@"').join(" && ");
  const line = ["-f", "%U %S %M", "sh", "-c", script, "sh", process.env.XDSLAB_BIN, ...args];
  const { status, stderr } = spawnSync(time, line, { stdio: ["ignore", "ignore", "pipe"], encoding: "utf8" });
  if (status !== 0) throw new Error(`xdslab ${args.join(" ")} failed: ${stderr}`);
  const [user, system, kibibytes] = stderr.trim().split("\n").at(-1).split(" ").map(Number);
  return { ms: (1000 * (user + system)) / repeats, mb: (kibibytes * 1024) / 1e6 };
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
  // In turns, so that a machine whose speed drifts treats both alike.
  const both = () => files.map((file, size) => measure([...verb.split(" "), "-f", file], size ? 1 : 10));
  const pairs = Array.from({ length: RUNS }, both);
  const [small, large] = [0, 1].map((size) => medians(pairs.map((pair) => pair[size])));
  const figures = ({ ms, mb }) => `${ms.toFixed(0)} ms of CPU, ${mb.toFixed(0)} MB`;
  const growth = `${(large.ms / small.ms).toFixed(1)} and ${(large.mb / small.mb).toFixed(1)} times`;
  console.log(`${verb}: 1,000 services ${figures(small)}; 10,000 ${figures(large)} (${growth}); median of ${RUNS}`);
}
rmSync(folder, { recursive: true });
