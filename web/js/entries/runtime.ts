/** Compiles the wasm once, and starts an app in each element. */

import { Keeper } from "../keeper.js";
import type { Source } from "../sources.js";
import styles from "../styles.js";
import { Supervisor } from "../supervisor.js";

export type { Source };
export type Mounted = Supervisor;

let loading: Promise<WebAssembly.Module> | undefined;

async function load(): Promise<WebAssembly.Module> {
  const response = await fetch(new URL("xdslab_bg.wasm", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  // Streaming needs the right type, which not every static host sends.
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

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
  const module = await (loading ??= load());
  const framed = turnIntoWidget(element);
  const supervisor = new Supervisor({ element, module, keeper: new Keeper(), framed }, shadow);
  shadow.adoptedStyleSheets = [styles];
  await supervisor.start();
  return supervisor;
}
