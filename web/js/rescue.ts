/** What an element shows when its app cannot be kept running: the files, as plain text. */

import type { Keeper } from "./keeper.js";

function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function drawRescue(keeper: Keeper, cause: string, readOnly: boolean, retry: () => void): HTMLElement {
  const message = `xdslab keeps failing on this input (${cause}). Your text is below: copy it, or change it and try again.`;
  const files = keeper.files().map(({ name, text }) => {
    const area = make("textarea", { value: text, rows: 16, spellcheck: false, readOnly });
    area.oninput = (): void => keeper.type(name, area.value);
    return make("label", {}, name, area);
  });
  const button = make("button", { type: "button", className: "plain", onclick: retry }, "Try again");
  const notice = make("div", { className: "notice failed", role: "alert" }, make("span", {}, message), button);
  return make("div", { className: "lab widget rescue" }, notice, ...files);
}
