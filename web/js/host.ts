/** What an app asks of JavaScript. `web/src/host.rs` and `mounted.rs` declare the same methods. */

import type { Change, Editor, EditorEvents } from "./entries/editor.js";
import type { Keeper } from "./keeper.js";
import type { LabPort } from "./lab-port.js";
import { bytesOf } from "./lab-session.js";
import { picture } from "./picture.js";
import type { Playground } from "./playground.js";
import { download, EXAMPLE_PREFIX } from "./sources.js";
import { toggleTheme } from "./theme.js";
import { TypingPace } from "./typing-pace.js";

/** A longer text is stored once typing pauses, and not at each keystroke. */
const LONGEST_STORED_AT_ONCE = 100_000;

/** This script is in a release's folder, and what other sites link to lies above it. */
function siteUrl(name: string): string {
  return new URL(`../${name}`, import.meta.url.toString()).href;
}

/** An app that traps meanwhile never comes back for the answer, nor for its failure. */
function unwatched<T>(answer: T): T {
  if (answer instanceof Promise) answer.catch(() => undefined);
  return answer;
}

/** The second lab is for `web/src/deputy.rs`. */
export interface Labs {
  main: LabPort;
  openDeputy(): LabPort;
}

interface App {
  readonly hasTrapped: boolean;
  /** As JSON. */
  scenario(): string | undefined;
}

export class Host {
  /** Set on the full page only: a widget never touches its host's address or storage. */
  playground?: Playground;
  readonly #element: HTMLElement;
  readonly #labs: Labs;
  readonly #keeper: Keeper;
  readonly #app: App;
  readonly #pace = new TypingPace();
  #editor?: Editor;
  #deputy?: LabPort;
  /** If the change that the app is about to tell of is typing, how long storing it may wait. */
  #storeAfter?: number;

  constructor(element: HTMLElement, labs: Labs, keeper: Keeper, app: App) {
    this.#element = element;
    this.#labs = labs;
    this.#keeper = keeper;
    this.#app = app;
  }

  keep(json: string): void {
    this.#keeper.keep(json);
  }

  ask(query: string, isTyping: boolean): Promise<Uint8Array> | Uint8Array {
    return unwatched(this.#labs.main.ask(query, isTyping));
  }

  askDeputy(query: string): Promise<Uint8Array> {
    const ask = async (): Promise<Uint8Array> => (this.#deputy ??= this.#labs.openDeputy()).ask(query);
    return unwatched(ask());
  }

  dismissDeputy(): void {
    this.#deputy?.close();
    this.#deputy = undefined;
  }

  async openEditor(
    parent: HTMLElement,
    tellApp: (from: number, to: number, insert: Uint8Array, line: number) => void,
    onPoint: EditorEvents["onPoint"],
    onPick: EditorEvents["onPick"],
  ): Promise<Editor> {
    const { Editor } = await import("./editor.js");
    const onChange = (name: string, text: string, { from, to, insert, line }: Change): void => {
      this.#keeper.type(name, text);
      this.#pace.noteKeystroke(performance.now());
      this.#storeAfter = text.length > LONGEST_STORED_AT_ONCE ? 2 * this.#pace.pause : 0;
      tellApp(from, to, bytesOf(insert), line);
    };
    const files = (): string[] => this.#keeper.files().map(({ text }) => text);
    this.#editor = new Editor(parent, { onChange, onPoint, onPick, files }, !this.playground);
    this.playground?.watchEditor(this.#editor);
    return this.#editor;
  }

  /** For an app that has trapped, and cannot close it. */
  closeEditor(): void {
    this.#editor?.destroy();
  }

  showMarkdown(parent: HTMLElement, text: string): void {
    import("./markdown.js").then(
      ({ render }) => parent.replaceChildren(...render(text)),
      () => parent.replaceChildren(text),
    );
  }

  /** Shows the manual's reference page, without its introduction. Its links open their examples. */
  showReference(parent: HTMLElement): void {
    const page = download(new URL("reference.md", import.meta.url));
    const example = (href: string): string => EXAMPLE_PREFIX + href.replace(/.*\/|\.yaml$/g, "");
    Promise.all([import("./markdown.js"), page]).then(
      ([{ render }, bytes]) => {
        const text = new TextDecoder().decode(bytes);
        parent.replaceChildren(...render(text.slice(text.indexOf("## ")), example));
      },
      (error: Error) => parent.replaceChildren(`The reference did not load: ${error.message}.`),
    );
  }

  emit(name: string, detail?: string): void {
    const init = { bubbles: true, composed: true, detail: JSON.parse(detail ?? "null") as unknown };
    // A listener may call back into the app, which must have finished its own work by then.
    queueMicrotask(() => this.#element.dispatchEvent(new CustomEvent(name, init)));
  }

  /** The address of the full page. */
  pageUrl(): string {
    return this.playground ? location.origin + location.pathname : siteUrl("");
  }

  loaderUrl(): string {
    return siteUrl("xdslab.js");
  }

  changed(edited: boolean): void {
    const delay = edited ? this.#storeAfter : undefined;
    if (edited) this.#storeAfter = undefined;
    queueMicrotask(() => {
      // The next app saves what was typed.
      if (this.#app.hasTrapped) return;
      if (delay !== undefined) return this.playground?.saveSoon(this.#keeper.freeze(), delay);
      const scenario = this.#app.scenario();
      if (!scenario) return;
      this.#keeper.keep(scenario);
      this.playground?.save(edited, scenario);
    });
  }

  go(target: string): void {
    queueMicrotask(() => void this.playground?.go(target));
  }

  async library(forgetting?: string): Promise<string | undefined> {
    if (forgetting) await this.playground?.forget(forgetting);
    return this.playground?.library();
  }

  chooseFiles(): void {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    input.onchange = (): void => void this.playground?.take(input.files ?? []);
    input.click();
  }

  download(name: string, text: string): void {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  /** Returns whether the chain is on screen as a graph. */
  downloadChain(): boolean {
    const graph = this.#element.shadowRoot?.querySelector<SVGSVGElement>("svg.graph");
    if (graph) this.download("chain.svg", picture(graph));
    return Boolean(graph);
  }

  copy(text: string): Promise<void> {
    return navigator.clipboard.writeText(text);
  }

  nextFrame(): Promise<boolean> {
    const jumps = matchMedia("(prefers-reduced-motion: reduce)").matches;
    return new Promise((resolve) => setTimeout(resolve, jumps ? 1000 : 40, jumps));
  }

  pause(untilTypingStops: boolean): Promise<void> {
    return new Promise((resolve) => setTimeout(resolve, untilTypingStops ? this.#pace.pause : 0));
  }

  toggleTheme(): void {
    toggleTheme(this.#element);
  }
}
