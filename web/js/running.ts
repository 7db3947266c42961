/** One life of an element's app: from its start until it is destroyed, or traps. */

import type { MountedApp } from "../pkg/xdslab.js";
import { GrowingPort } from "./growing-port.js";
import { Host } from "./host.js";
import type { Instance } from "./instance.js";
import type { Keeper } from "./keeper.js";
import { type LabPort, localPort } from "./lab-port.js";
import { Playground } from "./playground.js";
import type { Program } from "./program.js";
import { Opener, type Source } from "./sources.js";
import { warmUp, WorkerPort } from "./worker-port.js";

/** What outlasts an app. */
export interface Setting {
  element: HTMLElement;
  program: Program;
  keeper: Keeper;
  /** The page is a widget in a frame, and opens what its address holds. */
  framed: boolean;
}

export class Running {
  readonly #setting: Setting;
  readonly #instance: Instance;
  readonly #port: GrowingPort;
  readonly #host: Host;
  readonly #app: MountedApp;
  readonly #opener: Opener;
  readonly #listening = new AbortController();

  constructor(setting: Setting, instance: Instance, root: HTMLElement) {
    const { element, program, keeper, framed } = setting;
    const fullPage = element.hasAttribute("playground");
    this.#setting = setting;
    this.#instance = instance;
    const inWorker = (module: WebAssembly.Module): LabPort => new WorkerPort(module, program.isWhole);
    this.#port = new GrowingPort(program, fullPage ? inWorker : localPort);
    const prepare = (): void => {
      this.#port.prepare();
      if (fullPage) program.whole().then(warmUp).catch(() => undefined);
    };
    for (const type of ["pointermove", "pointerdown", "focusin", "dragenter"]) {
      root.addEventListener(type, prepare, { once: true, signal: this.#listening.signal });
    }
    const openDeputy = (): LabPort => new GrowingPort(program, (module) => new WorkerPort(module, false));
    this.#host = new Host(element, { main: this.#port, openDeputy }, keeper, this);
    this.#app = instance.bindings.mount(root, this.#host, fullPage);
    this.#opener = new Opener(this.#app);
    this.configure();
    if (fullPage) this.#host.playground = new Playground(this.#app, this.#opener, this.#listening.signal);
    if (framed) addEventListener("hashchange", () => void this.#opener.openAddress(), this.#listening);
  }

  open(source: Source): void {
    const { playground } = this.#host;
    if (source.kind !== "inline" || !(playground || this.#setting.framed)) void this.#opener.open(source);
    else void (playground?.follow() ?? this.#opener.openAddress());
  }

  /** Opens the work that was kept from the app before this one, and says what became of that. */
  async resume(scenario: string, cause: string): Promise<void> {
    const edited = this.#setting.keeper.isAheadOfApp;
    if (!(await this.#opener.open({ kind: "scenario", value: scenario })) || this.#instance.trapped) return;
    this.#app.complain(`xdslab failed (${cause}) and has started again. Your text is safe.`);
    if (edited) this.#host.changed(true);
  }

  configure(): void {
    const { element } = this.#setting;
    if (this.#instance.trapped) return;
    this.#app.configure(element.getAttribute("panels") ?? "", element.hasAttribute("readonly"));
  }

  get hasTrapped(): boolean {
    return this.#instance.trapped;
  }

  scenario(): string | undefined {
    return this.#instance.trapped ? undefined : this.#app.scenario();
  }

  destroy(): void {
    this.#listening.abort();
    this.#opener.cancel();
    this.#port.close();
    this.#host.dismissDeputy();
    if (this.#instance.trapped) this.#host.closeEditor();
    else this.#app.destroy();
  }
}
