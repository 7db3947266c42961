/** Asks a lab in this thread. */

import type { LabSession } from "../pkg/xdslab.js";

/** The bindings would copy a string one character at a time. */
export function bytesOf(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

/** A session that throws is beyond repair, and must not be asked again. */
export function answer(session: LabSession, query: string): Uint8Array {
  try {
    return session.answer(bytesOf(query));
  } catch (error) {
    // Freeing a lab that has trapped would trap again.
    (session as LabSession & { __destroy_into_raw(): void }).__destroy_into_raw();
    throw error;
  }
}
