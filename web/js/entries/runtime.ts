/** Loads the wasm once, and gives each element's app what only JavaScript can do. */

import init, { mount as mountApp } from "../../pkg/xdslab.js";
import styles from "../styles.js";
import type { Editor, EditorEvents } from "./editor.js";
import { type LabPort, localPort, workerPort } from "../lab-port.js";

export interface Mounted {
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

/** The methods that `web/src/host.rs` calls. */
class Host {
  readonly #element: HTMLElement;
  readonly #port: LabPort;

  constructor(element: HTMLElement, port: LabPort) {
    this.#element = element;
    this.#port = port;
  }

  ask(query: string): Promise<Uint8Array> {
    return this.#port.ask(query);
  }

  async openEditor(
    parent: HTMLElement,
    onChange: EditorEvents["onChange"],
    onPoint: EditorEvents["onPoint"],
    onPick: EditorEvents["onPick"],
  ): Promise<Editor> {
    const { Editor } = await import("./editor.js");
    return new Editor(parent, { onChange, onPoint, onPick });
  }

  emit(name: string, detail?: string): void {
    const init = { bubbles: true, composed: true, detail: JSON.parse(detail ?? "null") as unknown };
    // A listener may call back into the app, which must have finished its own work by then.
    queueMicrotask(() => this.#element.dispatchEvent(new CustomEvent(name, init)));
  }

  toggleTheme(): void {
    const dark = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const current = this.#element.getAttribute("theme") ?? dark;
    this.#element.setAttribute("theme", current === "dark" ? "light" : "dark");
  }
}

export async function mount(element: HTMLElement): Promise<Mounted> {
  const module = await (loading ??= load());
  const port = element.hasAttribute("playground") ? workerPort(module) : localPort();
  const shadow = element.shadowRoot ?? element.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [styles];
  const root = document.createElement("div");
  shadow.replaceChildren(root);
  const app = mountApp(root, new Host(element, port));
  return {
    destroy(): void {
      app.destroy();
      port.close();
    },
  };
}
