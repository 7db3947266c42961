/** Where a lab runs: in a worker, or on the main thread where a host page forbids workers. */

import type { LabSession } from "../pkg/xdslab.js";
import { instantiate } from "./instance.js";

/** Takes one query at a time. */
export interface LabPort {
  ask(query: string): Promise<Uint8Array>;
  close(): void;
}

export function localPort(module: WebAssembly.Module): LabPort {
  let session: LabSession | undefined;
  let closed = false;
  return {
    async ask(query: string): Promise<Uint8Array> {
      await nextTask();
      if (closed) throw new Error("the lab is closed");
      session ??= new (await instantiate(module)).LabSession();
      try {
        return session.answer(query);
      } catch (error) {
        // As in a worker, the next query gets a new lab. Freeing this one would trap again.
        (session as LabSession & { __destroy_into_raw(): void }).__destroy_into_raw();
        session = undefined;
        throw error;
      }
    },
    // The lab goes with its instance.
    close(): void {
      [closed, session] = [true, undefined];
    },
  };
}

/** Lets input and painting through between slices, without the delay of nested timers. */
function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  }).finally(() => port1.close());
}

function start(module: WebAssembly.Module): Worker {
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.postMessage(module);
  return worker;
}

export function workerPort(module: WebAssembly.Module): LabPort {
  // It loads while the app is drawn.
  let worker: Worker | undefined = start(module);
  const close = (): void => {
    worker?.terminate();
    worker = undefined;
  };
  worker.onerror = close;
  const ask = (query: string): Promise<Uint8Array> =>
    new Promise((resolve, reject) => {
      worker ??= start(module);
      worker.onmessage = (event: MessageEvent<Uint8Array>): void => resolve(event.data);
      // A lab that has crashed is beyond repair, so the next query gets a new one.
      worker.onerror = (event: ErrorEvent): void => {
        event.preventDefault();
        close();
        reject(new Error(event.message || "its worker did not load"));
      };
      worker.postMessage(query);
    });
  return { ask, close };
}
