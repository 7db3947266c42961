/**
 * Runs a first visit's lab in the wasm that is named first, and fails unless it answers as the whole
 * module does. If a second file is named, the lab's memory is written to it.
 */

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";

/** Hash tables are seeded anew each time, and memory lies differently, so other branches are taken. */
const ROUNDS = 50;

const read = (name) => readFileSync(new URL(name, import.meta.url));

/** The bindings hold one instance, so each needs a copy of its own. */
async function instance(name, module) {
  const bindings = await import(`./pkg/xdslab.js?${name}`);
  return { ...bindings, memory: bindings.initSync({ module }).memory };
}

const [wasm, output] = process.argv.slice(2);
const whole = await instance("whole", read("pkg/xdslab_bg.wasm"));
const tried = await instance("tried", readFileSync(wasm));
const example = read("example.yaml").toString();
for (let round = 0; round < ROUNDS; round++) {
  const [lab, reference] = [new tried.LabSession(), new whole.LabSession()];
  for (let query, answer; (query = whole.headless_next_query(example, answer)); ) {
    answer = lab.answer(Buffer.from(query));
    assert.deepEqual(answer, reference.answer(Buffer.from(query)));
  }
}
if (output) writeFileSync(output, new Uint8Array(tried.memory.buffer));
// A lab that is collected would be freed, which a visit never does.
process.exit();
