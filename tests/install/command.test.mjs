/** The command, installed as the manual says, but unoptimised. The second way reuses what the first compiled. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { arrive } from "./newcomer.mjs";

const FROM_GIT = `cargo install --locked --git "$REPOSITORY" xdslab-cli`;
const FROM_PATH = `cargo install --locked --path crates/cli`;

const ON_A_TERMINAL = `python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])'`;
const RED = "\x1b[31m";

const { desk, clone } = await arrive();
delete desk.env.NO_COLOR;
await desk.run("sed 's/redirect:/redirekt:/' mesh/reviews.yaml > misspelt.yaml");

for (const [name, install, inside] of [["git", FROM_GIT, "."], ["path", FROM_PATH, clone]]) {
  test(install, async (t) => {
    await desk.run(`${install} --debug --root '${desk.path(name)}'`, { inside });
    const xdslab = `${name}/bin/xdslab`;

    await t.test("it sends a request", async () => {
      const printed = await desk.run(`${xdslab} request http://reviews/ -H 'end-user: jason' -f mesh -o json`);
      const { status, route } = JSON.parse(printed);
      assert.deepEqual({ status, route }, { status: 200, route: "jason" });
    });

    await t.test("bash completes its verbs", async () => {
      const tab = 'COMP_WORDS=(xdslab prox) COMP_CWORD=1; _xdslab xdslab prox xdslab; echo "${COMPREPLY[@]}"';
      assert.equal(await desk.run(`source <(${xdslab} completion bash); complete -p xdslab >/dev/null; ${tab}`), "proxy-config");
    });

    await t.test("a problem shows its line, and is in colour on a terminal only", async () => {
      const analyze = `${xdslab} analyze -f misspelt.yaml`;
      const piped = await desk.run(analyze, { status: 1 });
      assert.ok(piped.includes("   13 |     redirekt: {uri: /}\n      |     ^^^^^^^^"), piped);
      assert.ok(!piped.includes("\x1b"), piped);
      assert.ok((await desk.run(`${ON_A_TERMINAL} ${analyze}`)).includes(`${RED}misspelt.yaml:13:5: error`));
      assert.match(await desk.run(`NO_COLOR=1 ${ON_A_TERMINAL} ${analyze}`), /^misspelt.yaml:13:5: error/m);
    });
  });
}
