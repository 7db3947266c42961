/**
 * The full page's lab. It runs in a worker, but a small one comes over to the main thread for each
 * keystroke: a worker's answer is heard only after the next frame, and the graph would lag the text.
 */

import type { LabSession } from "../pkg/xdslab.js";
import { instantiate } from "./instance.js";
import { mayTravel, pack, unpack } from "./lab-memory.js";
import type { LabPort } from "./lab-port.js";
import { answer } from "./lab-session.js";

export interface Asked {
  query: string;
  /** Set if the lab has answered on the main thread since the worker last did. */
  memory?: ArrayBuffer;
  wantsMemory: boolean;
}

export interface Answered {
  answer: Uint8Array;
  /** Set if it was wanted, and the lab is small and was quick. */
  memory?: ArrayBuffer;
}

function startWorker(module: WebAssembly.Module): Worker {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.postMessage(module);
  return worker;
}

const warmed = new WeakSet<WebAssembly.Module>();

/** All instances share what the browser compiles of `module`. The worker ends by itself, and its memory with it. */
export function warmUp(module: WebAssembly.Module): void {
  if (!warmed.has(module)) startWorker(module).postMessage("warm-up");
  warmed.add(module);
}

export class WorkerPort implements LabPort {
  readonly #module: WebAssembly.Module;
  #worker?: Worker;
  /** The main thread's instance. Its session lies at the same address as the worker's. */
  #here?: { session: LabSession; memory: WebAssembly.Memory };
  /** Which of the two instances hold the lab as it is now. */
  #place: "worker" | "here" | "both" = "worker";
  /** Whether the main thread may take the next keystroke. */
  #mayStay = false;

  /** Unless it `travels`, the lab stays in the worker. */
  constructor(module: WebAssembly.Module, travels: boolean) {
    this.#module = module;
    // It loads while the app is drawn.
    this.#start().onerror = (): void => this.close();
    if (travels) void this.#makeRoom();
  }

  ask(query: string, isTyping = false): Promise<Uint8Array> | Uint8Array {
    const here = this.#here;
    if (!here || !isTyping || !this.#mayStay || this.#place === "worker") return this.#askWorker(query);
    try {
      const began = performance.now();
      const answered = answer(here.session, query);
      [this.#place, this.#mayStay] = ["here", mayTravel(here.memory, began)];
      return answered;
    } catch (error) {
      this.#here = undefined;
      this.close();
      return Promise.reject(error as Error);
    }
  }

  /** The next query gets a new lab. */
  close(): void {
    this.#worker?.terminate();
    [this.#worker, this.#place] = [undefined, "worker"];
  }

  #start(): Worker {
    return (this.#worker = startWorker(this.#module));
  }

  async #makeRoom(): Promise<void> {
    const { bindings, memory } = await instantiate(this.#module);
    this.#here = { session: new bindings.LabSession(), memory };
  }

  #askWorker(query: string): Promise<Uint8Array> {
    const [worker, here] = [this.#worker ?? this.#start(), this.#here];
    const memory = here && this.#place === "here" ? pack(here.memory) : undefined;
    this.#place = "worker";
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }: MessageEvent<Answered>): void => {
        if (here && data.memory) {
          unpack(data.memory, here.memory);
          [this.#place, this.#mayStay] = ["both", true];
        }
        resolve(data.answer);
      };
      // A lab that has crashed is beyond repair.
      worker.onerror = (event: ErrorEvent): void => {
        event.preventDefault();
        this.close();
        reject(new Error(event.message || "its worker did not load"));
      };
      worker.postMessage({ query, memory, wantsMemory: Boolean(here) } satisfies Asked, memory ? [memory] : []);
    });
  }
}
