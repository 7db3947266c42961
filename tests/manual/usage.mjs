/** Holds a command that is only named, or given as a synopsis, to the program's own parser. */

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { XDSLAB } from "./desk.mjs";

const STAND_INS = { N: "1", JSON: "{}", "CODE=RESOURCE": "IST0101=*" };

/** The words of a synopsis with every option given, once for each choice of its `a|b`. */
function spellings(synopsis) {
  const plain = synopsis.replace("[FILTER]", "").replace("-f …", "-f FILE").replace(/[[\]…]/g, "");
  return plain.match(/'[^']*'|\S+/g).reduce((lines, word) => {
    const choices = word.startsWith("'") ? [word.slice(1, -1)] : word.split("|");
    return lines.flatMap((line) => choices.map((choice) => [...line, STAND_INS[choice] ?? choice]));
  }, [[]]);
}

/** The parsers check each word until they meet `--help`, and then do nothing. */
export function assertParses(synopsis, program = XDSLAB) {
  for (const [, ...words] of spellings(synopsis)) {
    const { status, stderr, error } = spawnSync(program, [...words, "--help"], { encoding: "utf8" });
    assert.equal(status, 0, `\`${synopsis}\`: ${error ?? stderr}`);
  }
}
