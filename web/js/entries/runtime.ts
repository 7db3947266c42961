/** Compiles the wasm once, and starts an app in each element. */

import { Keeper } from "../keeper.js";
import { Program } from "../program.js";
import type { Source } from "../sources.js";
import styles from "../styles.js";
import { Supervisor } from "../supervisor.js";

export type { Source };
export type Mounted = Supervisor;

let loading: Promise<Program> | undefined;

/** With `?embed`, the page is a widget in a frame, and its query holds the attributes. */
function turnIntoWidget(element: HTMLElement): boolean {
  const query = new URLSearchParams(location.search);
  if (!element.hasAttribute("playground") || !query.has("embed")) return false;
  element.removeAttribute("playground");
  for (const name of ["panels", "readonly", "theme"]) {
    const value = query.get(name);
    if (value !== null) element.setAttribute(name, value);
  }
  return true;
}

export async function mount(element: HTMLElement, shadow: ShadowRoot): Promise<Mounted> {
  const program = await (loading ??= element.hasAttribute("playground") ? Program.loadFirstPart() : Program.loadWhole());
  const framed = turnIntoWidget(element);
  const supervisor = new Supervisor({ element, program, keeper: new Keeper(), framed }, shadow);
  shadow.adoptedStyleSheets = [styles];
  await supervisor.start();
  return supervisor;
}
