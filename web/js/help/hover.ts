/** What the editor says of the key or word under the pointer. */

import type { Text } from "@codemirror/state";
import type { Tooltip } from "@codemirror/view";
import { namesFor } from "./names.js";
import { type Node, nodeAt, outline } from "./outline.js";
import { placeOf, type Schema, valuesOf } from "./schema.js";
import { surroundings } from "./surroundings.js";
import { aboutField, draw, STATUS } from "./words.js";

function about(schema: Schema, node: Node, files: () => string[]): string[] {
  const place = placeOf(schema, node);
  if (!place?.field) return [];
  if (node.role === "key") return aboutField(place.field, place.status);
  if (node.parent?.parent === place.resource) {
    if (node.parent.text === "kind") return place.status ? [STATUS[place.status]] : [];
    if (node.parent.text === "apiVersion") return [];
  }
  if (valuesOf(place.type).includes(node.text)) return aboutField(place.field, place.status);
  const named = namesFor(place, node, files).find(({ text, aliases }) => text === node.text || aliases?.includes(node.text));
  return named ? [named.about] : [];
}

export function hover(schema: Schema, files: () => string[], doc: Text, pos: number): Tooltip | null {
  const { text, start } = surroundings(doc, pos);
  const node = nodeAt(outline(text), pos - start);
  const paragraphs = node ? about(schema, node, files) : [];
  if (!node || paragraphs.length === 0) return null;
  return { pos: start + node.from, end: start + node.to, above: true, create: () => ({ dom: draw(paragraphs) }) };
}
