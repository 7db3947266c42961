/** Light or dark. A widget goes by the text around it, which tells for any site's theme switch. */

const STORED = "xdslab-theme";

function isLight(colour: string): boolean {
  // A canvas turns any way of writing a colour into plain numbers.
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  if (!context) return false;
  context.fillStyle = colour;
  context.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0] = context.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140;
}

export function followTheme(element: HTMLElement, root: HTMLElement, signal: AbortSignal): void {
  const update = (): void => {
    const chosen = element.getAttribute("theme");
    const around = isLight(getComputedStyle(element).color) ? "dark" : "light";
    root.dataset.theme = chosen === "dark" || chosen === "light" ? chosen : around;
  };
  // The root's style sheet gives its inherited colour a transition, so any change is heard.
  root.addEventListener("transitionend", (event) => event.target === root && update(), { signal });
  const observer = new MutationObserver(update);
  observer.observe(element, { attributeFilter: ["theme"] });
  signal.addEventListener("abort", () => observer.disconnect());
  if (element.hasAttribute("playground")) remembering(() => setTheme(element, localStorage.getItem(STORED)));
  update();
}

export function toggleTheme(element: HTMLElement): void {
  const shown = element.shadowRoot?.querySelector<HTMLElement>("[data-theme]")?.dataset.theme;
  const other = shown === "dark" ? "light" : "dark";
  setTheme(element, other);
  remembering(() => localStorage.setItem(STORED, other));
}

function setTheme(element: HTMLElement, theme: string | null): void {
  if (theme) element.setAttribute("theme", theme);
}

function remembering(action: () => void): void {
  try {
    action();
  } catch {
    // With storage blocked, the choice lasts until the page closes.
  }
}
