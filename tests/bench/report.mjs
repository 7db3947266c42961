/** Sums up measurements. */

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

export function report(name, times) {
  const at = (share) => percentile(times, share).toFixed(1);
  console.log(`${name}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, of ${times.length}`);
}

/** Runs the benchmarks that the command line names, or else all. */
export async function runChosen(benchmarks) {
  const chosen = process.argv.slice(2);
  for (const name of chosen.length ? chosen : Object.keys(benchmarks)) {
    if (!benchmarks[name]) throw new Error(`no benchmark "${name}": name ${Object.keys(benchmarks).join(", ")}`);
    await benchmarks[name]();
  }
}
