import type { Text } from "@codemirror/state";

/** More than any one resource, and little enough to scan at each keystroke. */
const REACH = 100_000;

/** Whole lines around `pos`, and where they start. */
export function surroundings(doc: Text, pos: number): { text: string; start: number } {
  const start = doc.lineAt(Math.max(0, pos - REACH)).from;
  return { text: doc.sliceString(start, doc.lineAt(Math.min(doc.length, pos + REACH)).to), start };
}
