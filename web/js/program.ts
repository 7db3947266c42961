/** The wasm, compiled once for all elements. Its first part runs the app and a first visit's lab. */

import { join } from "./parts.js";

async function fetched(url: URL): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response;
}

export class Program {
  readonly first: WebAssembly.Module;
  readonly #bytes: Uint8Array;
  #loading?: Promise<WebAssembly.Module>;
  #whole?: WebAssembly.Module;

  private constructor(first: WebAssembly.Module, bytes: ArrayBuffer) {
    this.first = first;
    this.#bytes = new Uint8Array(bytes);
  }

  static async load(): Promise<Program> {
    const response = await fetched(new URL("xdslab_bg.wasm", import.meta.url));
    const bytes = response.clone().arrayBuffer();
    // Streaming needs the right type, which not every static host sends.
    const streams = response.headers.get("content-type") === "application/wasm";
    const first = streams ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await bytes);
    return new Program(...(await Promise.all([first, bytes])));
  }

  /** The most complete module that is there. */
  get best(): WebAssembly.Module {
    return this.#whole ?? this.first;
  }

  /** Fetches the rest. After a failure, the next call tries again. */
  whole(): Promise<WebAssembly.Module> {
    return (this.#loading ??= this.#complete().catch((error: Error) => {
      this.#loading = undefined;
      throw new Error(`the rest of xdslab did not load: ${error.message}`);
    }));
  }

  async #complete(): Promise<WebAssembly.Module> {
    const response = await fetched(new URL("xdslab_rest.wasm", import.meta.url));
    const rest = new Uint8Array(await response.arrayBuffer());
    return (this.#whole = await WebAssembly.compile(join(this.#bytes, rest)));
  }
}
