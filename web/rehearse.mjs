/** Runs a first visit in the wasm that is named first, and writes its memory to the file named second. */

import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { initSync, headless_rehearse as rehearse, LabSession } from "./pkg/xdslab.js";

const [wasm, output] = process.argv.slice(2);
const { memory } = initSync({ module: readFileSync(wasm) });
const example = readFileSync(new URL("example.yaml", import.meta.url), "utf8");
// Hash tables are seeded anew each time, and so take other branches.
for (let round = 0; round < 50; round++) rehearse(example);

// The page calls the lab through its exports.
const lab = new LabSession();
lab.answer('"Continue"');
lab.free();
writeFileSync(output, new Uint8Array(memory.buffer));
