/** How long the page waits for typing to pause, on a clock of the test's own. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { importSource } from "./source-module.mjs";

const { TypingPace } = await importSource("typing-pace.ts");

function pauseAfter(...gaps) {
  const pace = new TypingPace();
  let now = 0;
  for (const gap of [0, ...gaps]) pace.noteKeystroke((now += gap));
  return pace.pause;
}

test("one keystroke and quick typing get the shortest pause", () => {
  assert.equal(new TypingPace().pause, 350);
  assert.equal(pauseAfter(), 350);
  assert.equal(pauseAfter(100, 120, 90), 350);
});

test("a slow typist's pause outlasts the longest recent gap", () => {
  assert.equal(pauseAfter(100, 600, 100), 900);
  assert.equal(pauseAfter(1000), 1500);
});

test("a slow gap is forgotten after a break, or after eight quick ones", () => {
  assert.equal(pauseAfter(600, 1001), 350);
  assert.equal(pauseAfter(600, ...Array(7).fill(100)), 900);
  assert.equal(pauseAfter(600, ...Array(8).fill(100)), 350);
});
