/** The README and the pages of docs/, parsed. */

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { marked } from "marked";
import { ROOT } from "../browser/site.mjs";

/** Every token of a Markdown file, nested ones too, in order. */
export function tokensOf(file) {
  const tokens = [];
  marked.walkTokens(marked.lexer(readFileSync(file, "utf8")), (token) => void tokens.push(token));
  return tokens;
}

function read(name) {
  const tokens = tokensOf(path.join(ROOT, name));
  const blocks = tokens.filter(({ type }) => type === "code").map(({ lang, text }) => ({ language: lang ?? "", text }));
  return { name, tokens, blocks };
}

const docs = readdirSync(path.join(ROOT, "docs")).filter((name) => name.endsWith(".md"));
export const PAGES = ["README.md", ...docs.map((name) => `docs/${name}`)].map(read);

/** The texts of a language's blocks, on one page or on all. There must be one at least. */
export function blocksIn(language, pageName) {
  const pages = PAGES.filter(({ name }) => name === (pageName ?? name));
  const blocks = pages.flatMap((page) => page.blocks).filter((block) => block.language === language);
  assert.ok(blocks.length, `${pageName ?? "the manual"} has no ${language} block`);
  return blocks.map(({ text }) => text);
}

/** A YAML block is a file if its first line is a comment with the path. */
export function fileName(text) {
  return /^# ([\w./-]+\.ya?ml)\n/.exec(text)?.[1];
}

/** What a program's `// Prints:` comments promise. */
export function promised(program) {
  const lines = [...program.matchAll(/^\/\/ Prints: (.*)$/gm)].map(([, line]) => line);
  assert.ok(lines.length, "a program must say what it prints, in `// Prints:` comments");
  return lines.join("\n");
}
