/** Where a reader works: a temporary folder with the manual's files, and a shell. */

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { ROOT } from "../browser/site.mjs";
import { blocksIn, fileName } from "./pages.mjs";

export const XDSLAB = path.resolve(process.env.XDSLAB_BIN ?? path.join(ROOT, "target/debug/xdslab"));

export class Desk {
  folder = mkdtempSync(path.join(tmpdir(), "xdslab-"));

  /** `programs` are the folders that lead `PATH`. */
  constructor(programs, env = {}) {
    this.env = { ...process.env, ...env, PATH: [...programs, process.env.PATH].join(path.delimiter) };
    const files = blocksIn("yaml").filter(fileName);
    assert.equal(new Set(files.map(fileName)).size, files.length, "two blocks name one file");
    for (const text of files) this.write(fileName(text), `${text}\n`);
  }

  path(name) {
    return path.join(this.folder, name);
  }

  write(name, text) {
    mkdirSync(path.dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text);
  }

  /** Starts a script in bash. `stop` ends it with all that it started, and resolves to what they printed. */
  start(script, inside = ".") {
    const options = { cwd: this.path(inside), env: this.env, detached: true, stdio: ["ignore", "pipe", "inherit"] };
    const shell = spawn("bash", ["-e", "-o", "pipefail", "-c", `exec 2>&1\n${script}`], options);
    const [exited, closed] = [once(shell, "exit"), once(shell, "close")];
    let output = "";
    shell.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    const kill = () => {
      try {
        process.kill(-shell.pid, "SIGKILL");
      } catch {
        // Nothing of its process group is left.
      }
    };
    process.once("exit", kill);
    const stop = async () => {
      kill();
      process.off("exit", kill);
      await closed;
      return output.trimEnd();
    };
    return { exited, stop, output: () => output };
  }

  /** Runs a script, which must end with `status`. Resolves to both of its output streams as one. */
  async run(script, { status = 0, inside } = {}) {
    const running = this.start(script, inside);
    const [got] = await running.exited;
    const output = await running.stop();
    assert.equal(got, status, `\`${script}\` exited with ${got}:\n${output}`);
    return output;
  }

  remove() {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

// A script has a process group of its own, so Ctrl-C reaches it only through the exit handler.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
