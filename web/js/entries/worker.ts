/** Runs the full page's lab. The first message is the compiled module; the rest are queries. */

import { initSync, LabSession } from "../../pkg/xdslab.js";

let session: LabSession | undefined;

onmessage = ({ data }: MessageEvent<WebAssembly.Module | string>): void => {
  if (typeof data !== "string") {
    initSync({ module: data });
    session = new LabSession();
  } else if (session) {
    const answer = session.answer(data);
    postMessage(answer, { transfer: [answer.buffer] });
  }
};
