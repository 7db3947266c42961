/** Gets a scenario's text from wherever an element or an address points, and hands it to the app. */

import type { MountedApp } from "../pkg/xdslab.js";

export interface Source {
  kind: "scenario" | "link" | "src" | "lesson" | "example" | "inline";
  value: string;
}

export const LESSON_PREFIX = "#lesson=";
export const EXAMPLE_PREFIX = "#example=";

function addressed(prefix: string): string | undefined {
  const { hash } = location;
  return hash.startsWith(prefix) ? hash.slice(prefix.length) : undefined;
}

/** The lesson that the address names, if it names one. */
export function addressedLesson(): string | undefined {
  return addressed(LESSON_PREFIX);
}

export async function download(url: string | URL): Promise<Uint8Array> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** HTML is often indented along with its surroundings. */
function dedent(text: string): string {
  const indents = text.match(/^[ \t]*(?=\S)/gm) ?? [];
  const common = indents.reduce((least, { length }) => Math.min(least, length), Infinity);
  if (common === Infinity) return "";
  return `${text.replace(new RegExp(`^[ \\t]{0,${common}}`, "gm"), "").replace(/^\n+/, "").trimEnd()}\n`;
}

export class Opener {
  readonly #app: MountedApp;
  /** Counts openings, so that a slow download cannot overtake a later one. */
  #turn = 0;

  constructor(app: MountedApp) {
    this.#app = app;
  }

  cancel(): void {
    this.#turn++;
  }

  /** Resolves to whether it was opened. If not, the app has said why. */
  async open({ kind, value }: Source): Promise<boolean> {
    this.cancel();
    switch (kind) {
      case "scenario":
        return this.#app.openScenario(value);
      case "link":
        return this.#app.openLink(value);
      case "inline":
        return this.#app.openFile("mesh.yaml", new TextEncoder().encode(dedent(value)));
      case "src":
        return this.#fetch(value, value.replace(/[?#].*/, "").replace(/.*\//, "") || "mesh.yaml");
      case "lesson":
      case "example": {
        const url = new URL(`${kind}s/${encodeURIComponent(value)}.yaml`, import.meta.url);
        return this.#fetch(url, `the ${kind} "${value}"`);
      }
    }
  }

  /** Opens what the page's own fragment holds, or the example without one. */
  openAddress(): Promise<boolean> {
    const lesson = addressedLesson();
    if (lesson !== undefined) return this.open({ kind: "lesson", value: lesson });
    const example = addressed(EXAMPLE_PREFIX);
    if (example !== undefined) return this.open({ kind: "example", value: example });
    return this.open(location.hash ? { kind: "link", value: location.hash } : { kind: "inline", value: "" });
  }

  async #fetch(url: string | URL, name: string): Promise<boolean> {
    const turn = this.#turn;
    const got = await download(url).catch((error: Error) => error);
    if (turn !== this.#turn) return false;
    if (!(got instanceof Error)) return this.#app.openFile(name, got);
    this.#app.complain(`Could not load ${name}: ${got.message}.`);
    return false;
  }
}
