/** What the editor says of a field. */

import { type Field, itemOf, type Type, valuesOf } from "./schema.js";

export const STATUS = {
  inert: "It changes no outcome, so xdslab ignores it.",
  unmodelled: "Not modelled: a real mesh acts on it, but xdslab does not.",
};

export function typeName(type: Type): string {
  if (type === "duration") return "duration, such as 500ms";
  if (typeof type === "string") return type;
  if ("enum" in type) return "one of a few names";
  return "list" in type ? "list" : "map" in type ? "map" : "fields";
}

/** Sentences, each a paragraph, in which backticks mark code. */
export function aboutField(field: Field, status: Field["status"]): string[] {
  const isLong = field.name === "kind" || field.name === "apiVersion";
  const values = field.type === "boolean" || isLong ? [] : valuesOf(itemOf(field.type) ?? field.type);
  return [
    field.required ? `${field.help} Required.` : field.help,
    ...(values.length ? [`One of ${values.map((value) => `\`${value}\``).join(", ")}.`] : []),
    ...(status ? [STATUS[status]] : []),
  ];
}

/** Only ever text nodes, since names come from the user's files. */
export function draw(paragraphs: string[]): HTMLElement {
  const box = Object.assign(document.createElement("div"), { className: "help" });
  for (const paragraph of paragraphs) {
    const parts = paragraph.split("`").map((text, index) =>
      index % 2 ? Object.assign(document.createElement("code"), { textContent: text }) : text,
    );
    box.appendChild(document.createElement("p")).append(...parts);
  }
  return box;
}
