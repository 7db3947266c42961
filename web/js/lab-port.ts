/** The way to a lab, and a lab on the main thread, for widgets: their hosts may forbid workers. */

import type { LabSession } from "../pkg/xdslab.js";
import { instantiate } from "./instance.js";
import { answer } from "./lab-session.js";

/** Takes one query at a time. It may answer typing at once. */
export interface LabPort {
  ask(query: string, isTyping?: boolean): Promise<Uint8Array> | Uint8Array;
  close(): void;
}

export function localPort(module: WebAssembly.Module): LabPort {
  let session: LabSession | undefined;
  let closed = false;
  return {
    async ask(query: string): Promise<Uint8Array> {
      await nextTask();
      if (closed) throw new Error("the lab is closed");
      session ??= new (await instantiate(module)).bindings.LabSession();
      try {
        return answer(session, query);
      } catch (error) {
        // As in a worker, the next query gets a new lab.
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
