/** Keeps an app running in an element. One that traps is replaced, and its work opened again. */

import { type Instance, watched } from "./instance.js";
import { drawRescue } from "./rescue.js";
import { Running, type Setting } from "./running.js";
import type { Source } from "./sources.js";
import { followTheme } from "./theme.js";

/**
 * By the shadow root that each draws in. A lab inside another (Embed's preview) shares its
 * instance: Yew numbers listeners per instance, and the outer app would take the inner's for its own.
 */
const instances = new WeakMap<Node, Instance>();

export class Supervisor {
  readonly #setting: Setting;
  readonly #shadow: ShadowRoot;
  readonly #listening = new AbortController();
  #theme?: AbortController;
  #running?: Running;
  /** What was asked for last, in case the app traps before it has opened anything. */
  #source?: Source;
  /** The user has done nothing since the last restart, so another would fail in the same way. */
  #justRestarted = false;

  constructor(setting: Setting, shadow: ShadowRoot) {
    this.#setting = setting;
    this.#shadow = shadow;
    const options = { capture: true, signal: this.#listening.signal };
    for (const type of ["keydown", "pointerdown"]) {
      shadow.addEventListener(type, () => (this.#justRestarted = false), options);
    }
  }

  async start(): Promise<Running | undefined> {
    const { element, program } = this.#setting;
    const instance = instances.get(element.getRootNode()) ?? (await watched(program.module, (cause) => this.#recover(cause)));
    if (this.#listening.signal.aborted) return;
    instances.set(this.#shadow, instance);
    return (this.#running = new Running(this.#setting, instance, this.#newRoot()));
  }

  open(source: Source): void {
    this.#source = source;
    this.#justRestarted = false;
    if (this.#running) this.#running.open(source);
    else void this.start().then((running) => running?.open(source));
  }

  /** Reads the element's `panels` and `readonly` again. */
  configure(): void {
    this.#running?.configure();
  }

  /** As JSON; nothing until a scenario has been opened. */
  scenario(): string | undefined {
    return this.#running?.scenario() ?? this.#setting.keeper.scenario();
  }

  destroy(): void {
    this.#listening.abort();
    this.#theme?.abort();
    this.#running?.destroy();
    this.#running = undefined;
  }

  #recover(thrown: unknown): void {
    const cause = thrown instanceof Error ? thrown.message : String(thrown);
    this.#running?.destroy();
    this.#running = undefined;
    if (this.#listening.signal.aborted) return;
    if (this.#justRestarted) this.#giveUp(cause);
    else this.#restart(cause);
  }

  #restart(cause: string): void {
    this.#justRestarted = true;
    this.start().then(
      (running) => {
        const kept = this.#setting.keeper.scenario();
        if (kept) void running?.resume(kept, cause);
        else if (this.#source) running?.open(this.#source);
      },
      () => this.#giveUp(cause),
    );
  }

  #giveUp(cause: string): void {
    const { element, keeper } = this.#setting;
    const rescue = drawRescue(keeper, cause, element.hasAttribute("readonly"), () => {
      rescue.inert = true;
      this.#restart(cause);
    });
    this.#newRoot().append(rescue);
  }

  /** An app that has trapped cannot take its listeners off its root, so the root goes with it. */
  #newRoot(): HTMLElement {
    const root = document.createElement("div");
    this.#shadow.replaceChildren(root);
    this.#theme?.abort();
    this.#theme = new AbortController();
    followTheme(this.#setting.element, root, this.#theme.signal);
    return root;
  }
}
