/** Completion, hover text and search. The editor loads this, and the schema, once it is used. */

import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { search, searchKeymap } from "@codemirror/search";
import { type Extension, Prec } from "@codemirror/state";
import { hoverTooltip, keymap } from "@codemirror/view";
import { complete } from "./complete.js";
import { hover } from "./hover.js";
import type { Schema } from "./schema.js";

let loading: Promise<Schema> | undefined;

async function load(): Promise<Schema> {
  const response = await fetch(new URL("schema.json", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response.json() as Promise<Schema>;
}

export async function help(files: () => string[]): Promise<Extension> {
  const schema = await (loading ??= load());
  return [
    // Nothing is selected until an arrow key chooses it, so Enter and Tab keep their meaning.
    autocompletion({ override: [(context) => complete(schema, files, context)], selectOnOpen: false, icons: false }),
    Prec.high(keymap.of([{ key: "Tab", run: acceptCompletion }])),
    search({ top: true }),
    keymap.of(searchKeymap),
    hoverTooltip(({ state }, pos, side) => hover(schema, files, state.doc, side < 0 ? pos - 1 : pos), {
      hoverTime: 500,
      hideOnChange: true,
    }),
  ];
}
