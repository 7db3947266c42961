/** A lab is its instance's memory and nothing else, so a copy of that moves it to another thread. */

/** The stack comes first, and holds nothing between two queries. */
const STACK = 1 << 20;
const PAGE = 1 << 16;
/** Copying more would take longer than moving saves. */
const LARGEST = 8 << 20;
/** In milliseconds. */
const SLOWEST = 25;

/** Whether a lab, whose last answer `began` at this time and has just ended, is fit for the main thread. */
export function mayTravel({ buffer }: WebAssembly.Memory, began: number): boolean {
  return buffer.byteLength <= LARGEST && performance.now() - began < SLOWEST;
}

/** The last copy that this thread received. A new one for each keystroke keeps the collector busy. */
let spare: ArrayBuffer | undefined;

export function pack({ buffer }: WebAssembly.Memory): ArrayBuffer {
  const live = new Uint8Array(buffer, STACK);
  const packed = spare?.byteLength === live.length ? spare : new ArrayBuffer(live.length);
  spare = undefined;
  new Uint8Array(packed).set(live);
  return packed;
}

export function unpack(packed: ArrayBuffer, memory: WebAssembly.Memory): void {
  const lacking = STACK + packed.byteLength - memory.buffer.byteLength;
  if (lacking > 0) memory.grow(lacking / PAGE);
  new Uint8Array(memory.buffer, STACK).set(new Uint8Array(packed));
  spare = packed;
}
