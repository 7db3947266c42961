import type { Text } from "@codemirror/state";

/** More than any one resource, and little enough to scan at each keystroke. */
const REACH = 100_000;
const SEPARATOR = "\n---\n";

/** Whole lines around `pos`, no further than its document goes, and where they start. */
export function surroundings(doc: Text, pos: number): { text: string; start: number } {
  const from = doc.lineAt(Math.max(0, pos - REACH)).from;
  const near = doc.sliceString(from, doc.lineAt(Math.min(doc.length, pos + REACH)).to);
  const start = near.slice(0, pos - from).lastIndexOf(SEPARATOR) + 1;
  const end = near.indexOf(SEPARATOR, pos - from);
  return { text: near.slice(start, end < 0 ? undefined : end), start: from + start };
}
