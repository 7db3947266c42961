/** A copy of the user's work outside the wasm, where a panic cannot reach it. */

export interface File {
  name: string;
  text: string;
}

export class Keeper {
  #json?: string;
  /** Typed since the app last gave its scenario. */
  #typed = new Map<string, string>();

  get isAheadOfApp(): boolean {
    return this.#typed.size > 0;
  }

  keep(json: string): void {
    this.#json = json;
    this.#typed.clear();
  }

  type(name: string, text: string): void {
    this.#typed.set(name, text);
  }

  /** As JSON; nothing until a scenario has been opened. */
  scenario(): string | undefined {
    return this.#json && this.isAheadOfApp ? JSON.stringify(this.#read()) : this.#json;
  }

  /** The scenario as it is now, for whoever may not need it written out. */
  freeze(): () => string | undefined {
    const copy = new Keeper();
    [copy.#json, copy.#typed] = [this.#json, new Map(this.#typed)];
    return () => copy.scenario();
  }

  files(): File[] {
    return this.#read().files;
  }

  #read(): { files: File[] } {
    const scenario = JSON.parse(this.#json ?? '{"files": []}') as { files: File[] };
    for (const file of scenario.files) file.text = this.#typed.get(file.name) ?? file.text;
    return scenario;
  }
}
