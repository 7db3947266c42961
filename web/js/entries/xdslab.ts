/** Defines `<xds-lab>`. Everything heavy is in the runtime, which loads on first use. */

import type { Mounted } from "./runtime.js";

class XdsLab extends HTMLElement {
  #mounted?: Promise<Mounted | undefined>;

  connectedCallback(): void {
    this.#mounted = this.#mount();
  }

  disconnectedCallback(): void {
    void this.#mounted?.then((mounted) => mounted?.destroy());
  }

  async #mount(): Promise<Mounted | undefined> {
    try {
      const runtime = await import("./runtime.js");
      return await runtime.mount(this);
    } catch (error) {
      this.textContent = `xdslab could not start: ${String(error)}`;
      return undefined;
    }
  }
}

if (!customElements.get("xds-lab")) customElements.define("xds-lab", XdsLab);
