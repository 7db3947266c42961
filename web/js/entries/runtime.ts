/** Loads the wasm once, and starts an app in each element. */

import init, { mount as mountApp } from "../../pkg/xdslab.js";
import { Host } from "../host.js";
import { localPort, workerPort } from "../lab-port.js";
import { Playground } from "../playground.js";
import { Opener, type Source } from "../sources.js";
import styles from "../styles.js";
import { followTheme } from "../theme.js";

export type { Source };

export interface Mounted {
  open(source: Source): void;
  /** Reads the element's `panels` and `readonly` again. */
  configure(): void;
  /** As JSON; nothing until a scenario has been opened. */
  scenario(): string | undefined;
  destroy(): void;
}

let loading: Promise<WebAssembly.Module> | undefined;

async function load(): Promise<WebAssembly.Module> {
  const response = await fetch(new URL("xdslab_bg.wasm", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  // Streaming needs the right type, which not every static host sends.
  const module =
    response.headers.get("content-type") === "application/wasm"
      ? await WebAssembly.compileStreaming(response)
      : await WebAssembly.compile(await response.arrayBuffer());
  await init({ module_or_path: module });
  return module;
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
  const fullPage = element.hasAttribute("playground");
  const port = fullPage ? workerPort(module) : localPort();
  const root = document.createElement("div");
  shadow.adoptedStyleSheets = [styles];
  shadow.replaceChildren(root);

  const host = new Host(element, port);
  const app = mountApp(root, host, fullPage);
  const opener = new Opener(app);
  const listening = new AbortController();
  const configure = (): void =>
    app.configure(element.getAttribute("panels") ?? "", element.hasAttribute("readonly"));
  configure();
  followTheme(element, root, listening.signal);
  if (fullPage) host.playground = new Playground(app, opener, listening.signal);
  if (framed) addEventListener("hashchange", () => void opener.openAddress(), listening);
  return {
    open(source: Source): void {
      if (source.kind !== "inline" || !(fullPage || framed)) void opener.open(source);
      else void (host.playground?.follow() ?? opener.openAddress());
    },
    configure,
    scenario: () => app.scenario(),
    destroy(): void {
      listening.abort();
      opener.cancel();
      app.destroy();
      port.close();
    },
  };
}
