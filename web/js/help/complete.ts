/** What may be typed at the cursor. */

import { type Completion, type CompletionContext, type CompletionResult, snippet, startCompletion } from "@codemirror/autocomplete";
import type { EditorView } from "@codemirror/view";
import { namesFor } from "./names.js";
import { type Node, nodeAt, outline } from "./outline.js";
import { type Field, fieldsOf, itemOf, type Place, placeOf, type Schema, valuesOf } from "./schema.js";
import { SNIPPETS, template } from "./snippets.js";
import { surroundings } from "./surroundings.js";
import { aboutField, draw, typeName } from "./words.js";

/** Stands at the cursor while the text is scanned, so that there is always a word there. */
const CURSOR = "\ue000";

/** Where a completion goes. */
interface Spot {
  node: Node;
  /** Starts a new line in the word's column, with any `>` quoting. Snippets add the line's own indentation. */
  newline: string;
  /** Makes the word the start of a new item, where a list's dash has yet to be typed. */
  dash: string;
  /** The key has its colon already, or stands in quotes. */
  nameOnly: boolean;
}

function fieldOption(field: Field, place: Place, { node, newline, dash, nameOnly }: Spot): Completion {
  const status = place.status ?? field.status;
  const nests = typeof field.type !== "string" && !("enum" in field.type);
  const isList = itemOf(field.type) !== undefined;
  const below = `${newline}${dash && "  "}${isList ? "- " : "  "}`;
  const value = !nests ? " ${}" : node.flow ? (isList ? " [${}]" : " {${}}") : `${below}\${}`;
  const insert = snippet(`${dash}${field.name}:${value}`);
  const apply = (view: EditorView, option: Completion, from: number, to: number): void => {
    insert(view, option, from, to);
    if (!nests) startCompletion(view);
  };
  return {
    label: field.name,
    detail: status === "unmodelled" ? "not modelled" : typeName(field.type),
    info: () => draw(aboutField(field, status)),
    boost: status ? -1 : field.required ? 1 : 0,
    apply: nameOnly ? field.name : apply,
  };
}

function keyOptions(schema: Schema, place: Place, spot: Spot): Completion[] {
  const { node, newline, dash } = spot;
  const siblings = dash ? [] : (node.parent?.children.filter((each) => each !== node) ?? []);
  const fields = fieldsOf(schema, itemOf(place.type) ?? place.type);
  const written = fields.filter(({ name }) => siblings.some(({ text }) => text === name));
  const free = fields.filter((field) => !written.some((each) => each === field || (each.group && each.group === field.group)));
  const isEmpty = siblings.length === 0 && !spot.nameOnly && !node.flow;
  const snippets = SNIPPETS.filter(({ path }) => isEmpty && path === place.path).map(({ label, lines }) => ({
    label,
    detail: "snippet",
    boost: -2,
    apply: snippet(dash + template(lines, `${newline}${dash && "  "}`)),
  }));
  return [...free.map((field) => fieldOption(field, place, spot)), ...snippets];
}

/** `closing` is the `quote` that was typed, if the line has yet to close it. */
function valueOptions(place: Place, node: Node, quote: string, closing: string, files: () => string[]): Completion[] {
  const names = namesFor(place, node, files).map(({ text, about }) => ({
    label: text,
    info: () => draw([about]),
    // Unquoted, YAML would read a wildcard as an alias.
    apply: text.startsWith("*") && !quote ? `"${text}"` : text + closing,
  }));
  return [...valuesOf(place.type).map((label) => ({ label, apply: label + closing })), ...names];
}

export function complete(schema: Schema, files: () => string[], context: CompletionContext): CompletionResult | null {
  const { state, pos, explicit } = context;
  const { text, start } = surroundings(state.doc, pos);
  const offset = pos - start;
  const node = nodeAt(outline(text.slice(0, offset) + CURSOR + text.slice(offset)), offset);
  const place = node?.parent && placeOf(schema, node.parent);
  if (!node || !place || state.readOnly) return null;

  const [typed = "", after = ""] = node.text.split(CURSOR);
  const [from, line] = [start + node.from, state.doc.lineAt(pos)];
  const before = state.sliceDoc(line.from, from);
  const dash = itemOf(place.type) && !node.flow ? "- " : "";
  const wantsKey = node.opens && fieldsOf(schema, itemOf(place.type) ?? place.type).length > 0;
  // Unasked, nothing opens in the midst of a word, on indentation, or in prose.
  const isProse = wantsKey && /\s/.test(typed);
  if (isProse || (!explicit && (after || (wantsKey && !typed)))) return null;

  const quote = /["']$/.exec(before)?.[0] ?? "";
  const closing = state.sliceDoc(pos, line.to).includes(quote) ? "" : quote;
  const newline = `\n${before.trimStart().replace(/[^>]/g, " ")}`;
  const spot = { node, dash, newline, nameOnly: quote !== "" || node.role === "key" };
  const options = wantsKey ? keyOptions(schema, place, spot) : node.role === "word" ? valueOptions(place, node, quote, closing, files) : [];
  const isDone = !explicit && !wantsKey && options.some(({ label }) => label === typed);
  return options.length && !isDone ? { from, options } : null;
}
