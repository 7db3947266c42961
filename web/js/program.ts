/** The wasm, compiled once for all elements. Its first part runs the app and a first visit's lab. */

import { join } from "./parts.js";

async function fetched(url: URL): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response;
}

async function compile(response: Response): Promise<WebAssembly.Module> {
  // Streaming needs the right type, which not every static host sends.
  const streams = response.headers.get("content-type") === "application/wasm";
  return streams ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

export class Program {
  /** The most complete module that is there. */
  module: WebAssembly.Module;
  /** The first part, until the rest has joined it. */
  #part?: ArrayBuffer;
  #loading?: Promise<WebAssembly.Module>;

  private constructor(module: WebAssembly.Module, part?: ArrayBuffer) {
    this.module = module;
    this.#part = part;
  }

  static async loadWhole(): Promise<Program> {
    return new Program(await compile(await fetched(new URL("xdslab_bg.wasm", import.meta.url))));
  }

  static async loadFirstPart(): Promise<Program> {
    const response = await fetched(new URL("xdslab_first.wasm", import.meta.url));
    return new Program(...(await Promise.all([compile(response.clone()), response.arrayBuffer()])));
  }

  get isWhole(): boolean {
    return !this.#part;
  }

  /** Fetches the rest. After a failure, the next call tries again. */
  whole(): Promise<WebAssembly.Module> {
    return (this.#loading ??= this.#complete().catch((error: Error) => {
      this.#loading = undefined;
      throw new Error(`the rest of xdslab did not load: ${error.message}`);
    }));
  }

  async #complete(): Promise<WebAssembly.Module> {
    if (this.#part) {
      const rest = await (await fetched(new URL("xdslab_rest.wasm", import.meta.url))).arrayBuffer();
      this.module = await WebAssembly.compile(join(new Uint8Array(this.#part), new Uint8Array(rest)));
      this.#part = undefined;
    }
    return this.module;
  }
}
