/** Serves the built site on loopback and drives it in a browser. */

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** Under a sub-path, so that an absolute URL in the site fails the tests. */
export async function serve(folder = path.join(ROOT, "dist"), base = "/some/where/", compresses = false) {
  const compressed = new Map();
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const name = pathname.slice(base.length).replace(/(^|\/)$/, "$1index.html");
    const body = pathname.startsWith(base) && (await readFile(path.join(folder, name)).catch(() => null));
    response.writeHead(body ? 200 : 404, {
      "content-type": TYPES[path.extname(name)] ?? "text/plain",
      "access-control-allow-origin": "*",
      ...(body && compresses && { "content-encoding": "gzip" }),
    });
    if (body && compresses && !compressed.has(name)) compressed.set(name, gzipSync(body, { level: 9 }));
    response.end(compressed.get(name) ?? (body || ""));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}${base}`, close };
}

export function findProgram(setting, names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const places = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = process.env[setting] ?? places.find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on PATH: install it, or set ${setting}`);
  return found;
}

export const findChromium = () =>
  findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome", "chromium-headless-shell"]);

export function launch() {
  const executablePath = findChromium();
  // Debian's headless shell crashes on a wasm access out of bounds, where a browser throws.
  const args = executablePath.includes("headless-shell") ? ["--js-flags=--wasm-enforce-bounds-checks"] : [];
  return chromium.launch({ executablePath, args });
}

/** The playground once its first request is answered. `errors` collects what the console shows. */
export async function open(browser, url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options });
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(url);
  await page.locator(".verdict").waitFor();
  await page.locator(".cm-content").waitFor();
  return { page, errors };
}

/** Does `action`, and resolves to the detail of the next such event. */
export async function causing(page, event, action) {
  const next = await page.evaluateHandle((name) => {
    const heard = new Promise((resolve) => addEventListener(name, resolve, { once: true }));
    return { detail: heard.then(({ detail }) => detail) };
  }, event);
  await action();
  return next.evaluate(({ detail }) => detail).finally(() => next.dispose());
}

/** Pastes over the open file. */
export async function paste(page, text) {
  const editor = page.locator(".cm-content");
  await editor.focus();
  await page.keyboard.press("ControlOrMeta+a");
  await causing(page, "xdslab-change", () =>
    editor.evaluate((element, pasted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", pasted);
      element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, composed: true }));
    }, text),
  );
  await settled(page);
}

export async function settled(page) {
  await page.locator('.outcome[aria-busy="false"]').waitFor();
}

/** Fills in the request bar and sends. Resolves to the result, as `xdslab test` prints it. */
export async function send(page, { url, headers = {}, count = 1 }) {
  await page.getByLabel("URL", { exact: true }).fill(url);
  const remove = page.getByLabel("Remove header 1");
  while (await remove.count()) await remove.click();
  for (const [index, [name, value]] of Object.entries(headers).entries()) {
    await page.getByRole("button", { name: "+ header" }).click();
    await page.getByLabel(`Name of header ${index + 1}`).fill(name);
    await page.getByLabel(`Value of header ${index + 1}`).fill(value);
  }
  await page.getByLabel("How many times").selectOption(String(count));
  const button = page.getByRole("button", { name: "Send", exact: true });
  const result = await causing(page, "xdslab-result", () => button.click());
  await settled(page);
  return result;
}

export async function texts(page, selector) {
  const all = await page.locator(selector).allTextContents();
  return all.map((text) => text.replace(/\s+/g, " ").trim());
}

export function fixture(name) {
  return readFileSync(path.join(ROOT, "tests/browser/fixtures", name), "utf8");
}

/** Runs the native command. */
export function xdslab(args, input) {
  const program = process.env.XDSLAB_BIN ?? path.join(ROOT, "target/debug/xdslab");
  return execFileSync(program, args, { input, encoding: "utf8" });
}
