/** Defines `<xds-lab>`. Everything heavy is in the runtime, which loads when one scrolls into view. */

import type { Mounted, Source } from "./runtime.js";

const SOURCES = ["link", "src", "lesson"] as const;
/** How far ahead of the viewport a widget starts to load. */
const AHEAD = "200px";

/** A host sees only `<xds-lab>` as a key's target, and would take typing for its own shortcuts. */
function keepTypingInside(event: Event): void {
  const { target } = event;
  if (target instanceof HTMLElement && (target.isContentEditable || target.matches("input, select"))) {
    event.stopPropagation();
  }
}

class XdsLab extends HTMLElement {
  static observedAttributes = [...SOURCES, "panels", "readonly"];

  #observer?: IntersectionObserver;
  #mounting?: Promise<void>;
  #mounted?: Mounted;
  /** The `scenario` property as JSON, while there is no app to hold it. */
  #held?: string;

  get scenario(): unknown {
    return JSON.parse(this.#mounted?.scenario() ?? this.#held ?? "null");
  }

  set scenario(scenario: unknown) {
    this.#held = scenario === null ? undefined : JSON.stringify(scenario);
    this.#mounted?.open(this.#source());
  }

  connectedCallback(): void {
    // A value that was set before the element was defined hides the accessor.
    if (Object.hasOwn(this, "scenario")) {
      const { scenario } = this;
      Reflect.deleteProperty(this, "scenario");
      this.scenario = scenario;
    }
    // Inline, an element that holds only a block may never count as being in view.
    if (getComputedStyle(this).display === "inline") this.#shadow();
    this.#observer = new IntersectionObserver(
      (entries) => {
        if (entries.some((entry) => entry.isIntersecting)) this.#mounting ??= this.#mount();
      },
      { rootMargin: AHEAD },
    );
    this.#observer.observe(this);
  }

  disconnectedCallback(): void {
    this.#observer?.disconnect();
    // A widget that is only being moved keeps its app.
    void Promise.resolve(this.#mounting).then(() => {
      if (this.isConnected) return;
      this.#held = this.#mounted?.scenario() ?? this.#held;
      this.#mounted?.destroy();
      this.#mounted = this.#mounting = undefined;
    });
  }

  attributeChangedCallback(name: string, old: string | null, value: string | null): void {
    if (old === value) return;
    if (!(SOURCES as readonly string[]).includes(name)) return this.#mounted?.configure();
    this.#held = undefined;
    this.#mounted?.open(this.#source());
  }

  #source(): Source {
    if (this.#held !== undefined) return { kind: "scenario", value: this.#held };
    for (const kind of SOURCES) {
      const value = this.getAttribute(kind);
      if (value) return { kind, value };
    }
    return { kind: "inline", value: (this.querySelector("pre") ?? this).textContent ?? "" };
  }

  /** Until the app replaces it, the shadow shows the element's own content. */
  #shadow(): ShadowRoot {
    if (this.shadowRoot) return this.shadowRoot;
    const shadow = this.attachShadow({ mode: "open" });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(":host(:not([hidden])) { display: block; min-height: 1px }");
    shadow.adoptedStyleSheets = [sheet];
    shadow.append(document.createElement("slot"));
    for (const type of ["keydown", "keypress", "keyup"]) shadow.addEventListener(type, keepTypingInside);
    return shadow;
  }

  async #mount(): Promise<void> {
    const shadow = this.#shadow();
    try {
      const runtime = await import("./runtime.js");
      this.#mounted = await runtime.mount(this, shadow);
      this.#mounted.open(this.#source());
    } catch (error) {
      const message = document.createElement("p");
      message.role = "alert";
      message.textContent = `xdslab could not start: ${String(error)}`;
      shadow.replaceChildren(message, document.createElement("slot"));
    }
  }
}

if (!customElements.get("xds-lab")) customElements.define("xds-lab", XdsLab);
