/** A lab that starts on the first part of the wasm, and moves to the whole without losing its place. */

import type { LabPort } from "./lab-port.js";
import type { Program } from "./program.js";

/** A lab that is asked this much is in use, even if nobody has touched its element. */
const MOST_QUERIES = 200;

export class GrowingPort implements LabPort {
  readonly #program: Program;
  readonly #open: (module: WebAssembly.Module) => LabPort;
  #port: LabPort;
  /** What it has answered on the first part. A query may build on all before it. */
  #answered?: string[];
  #turn: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  #closed = false;

  constructor(program: Program, open: (module: WebAssembly.Module) => LabPort) {
    this.#program = program;
    this.#open = open;
    this.#port = open(program.module);
    this.#answered = program.isWhole ? undefined : [];
  }

  ask(query: string, isTyping?: boolean): Promise<Uint8Array> | Uint8Array {
    if (!this.#answered && !this.#waiting) return this.#port.ask(query, isTyping);
    return this.#inTurn(async () => {
      if (!this.#answered) return this.#port.ask(query, isTyping);
      try {
        const answer = await this.#port.ask(query);
        if (this.#answered.push(query) > MOST_QUERIES) this.prepare();
        return answer;
      } catch {
        // Most likely it met a function that is in the rest. If not, it fails there too.
        await this.#grow();
        return this.#port.ask(query);
      }
    });
  }

  /** Fetches the rest and moves to it, before a query has to wait for that. */
  prepare(): void {
    if (!this.#answered) return;
    // If it fails, the query that needs it tries again, and tells.
    this.#program.whole().then(() => this.#inTurn(() => this.#grow())).catch(() => undefined);
  }

  close(): void {
    this.#closed = true;
    this.#port.close();
  }

  #inTurn<T>(job: () => Promise<T>): Promise<T> {
    // With nothing before it, it starts before this returns.
    const done = this.#waiting++ ? this.#turn.then(job) : job();
    this.#turn = done.catch(() => undefined);
    return done.finally(() => this.#waiting--);
  }

  async #grow(): Promise<void> {
    const answered = this.#answered;
    if (!answered) return;
    // After a failure the app tells all again, to a lab that knows nothing.
    this.#answered = [];
    const whole = await this.#program.whole();
    if (this.#closed) throw new Error("the lab is closed");
    this.#port.close();
    [this.#port, this.#answered] = [this.#open(whole), undefined];
    for (const query of answered) await this.#port.ask(query);
  }
}
