/** Runs the full page's lab. The first message is the compiled module; the rest are queries, or one warm-up. */

import { initSync, LabSession, warmUp } from "../../pkg/xdslab.js";
import { mayTravel, pack, unpack } from "../lab-memory.js";
import { bytesOf } from "../lab-session.js";
import type { Asked, Answered } from "../worker-port.js";

let lab: { session: LabSession; memory: WebAssembly.Memory } | undefined;

onmessage = ({ data }: MessageEvent<WebAssembly.Module | Asked | "warm-up">): void => {
  if (data instanceof WebAssembly.Module) {
    lab = { memory: initSync({ module: data }).memory, session: new LabSession() };
  } else if (data === "warm-up") {
    warmUp();
    close();
  } else if (lab) {
    if (data.memory) unpack(data.memory, lab.memory);
    const began = performance.now();
    const answer = lab.session.answer(bytesOf(data.query));
    const memory = data.wantsMemory && mayTravel(lab.memory, began) ? pack(lab.memory) : undefined;
    postMessage({ answer, memory } satisfies Answered, { transfer: [answer.buffer, ...(memory ? [memory] : [])] });
  }
};
