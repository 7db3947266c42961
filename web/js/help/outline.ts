/**
 * The outline of YAML that is being typed. It goes by indentation and brackets alone and never
 * fails, so a half-typed line, a Markdown fence or a heredoc leaves the rest as it is.
 */

export interface Node {
  /** A word is a value, or a key whose colon has yet to be typed. */
  role: "document" | "key" | "item" | "word";
  text: string;
  from: number;
  to: number;
  column: number;
  /** Inside brackets. */
  flow: boolean;
  /** It stands where a key could. */
  opens: boolean;
  parent?: Node;
  children: Node[];
}

const QUOTING = /^(?: *>)+/;
const BOUNDARY = /^ *(?:---|```|~~~|EO[A-Z]+ *$|[^#:]*<<-? *['"]?\w)/;
const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const KEY = new RegExp(String.raw`^(${QUOTED}|[^\s#{["'][^\s]*?) *:(?: +|$)`);
const VALUE = new RegExp(String.raw`^(?:${QUOTED}|[^#](?:(?! #).)*)`);
const FLOW_TOKEN = new RegExp(String.raw`#.*|[[\]{},]|(${QUOTED}|(?:[^\s[\]{},:]|:(?![\s[\]{},]|$))+)( *:)?`, "g");
/** An anchor or a tag. */
const PROPERTY = /^[&!]\S* */;

function add(parent: Node | undefined, role: Node["role"], written: string, from: number, more: Partial<Node> = {}): Node {
  const quote = /^["']/.test(written) ? 1 : 0;
  const text = quote ? written.slice(1).replace(/["']$/, "") : written;
  const node: Node = {
    role, text, parent, from: from + quote, to: from + quote + text.length,
    column: -1, flow: false, opens: false, children: [], ...more,
  };
  parent?.children.push(node);
  return node;
}

class Scanner {
  readonly documents: Node[] = [];
  /** The innermost key or item of block style that later lines may belong to. */
  #open = this.#newDocument();
  /** The brackets that are open: whose each is, and the key inside it that awaits a value. */
  #brackets: { owner: Node; isList: boolean; key?: Node }[] = [];
  #inBlockText = false;

  line(line: string, start: number): void {
    const unquoted = line.replace(QUOTING, (marks) => " ".repeat(marks.length));
    const column = unquoted.search(/\S/);
    const rest = unquoted.slice(column).trimEnd();
    if (column < 0 || rest.startsWith("#")) return;
    const isInside = column > this.#open.column;
    if (this.#inBlockText && isInside) return;
    this.#inBlockText = false;
    if (BOUNDARY.test(unquoted)) {
      [this.#open, this.#brackets] = [this.#newDocument(), []];
    } else if (this.#brackets.length > 0 && (isInside || /^[\]}]/.test(rest))) {
      this.#flow(rest, start + column);
    } else {
      this.#brackets = [];
      this.#block(rest, start, column);
    }
  }

  #newDocument(): Node {
    const document = add(undefined, "document", "", 0);
    this.documents.push(document);
    return document;
  }

  /** A list may stand in its key's column. */
  #close(column: number, forItem: boolean): void {
    const holds = (node: Node): boolean => node.column < column || (forItem && node.column === column && node.role === "key");
    while (this.#open.parent && !holds(this.#open)) this.#open = this.#open.parent;
  }

  #block(rest: string, start: number, column: number): void {
    const skip = (length = 0): void => {
      [rest, column] = [rest.slice(length), column + length];
    };
    for (let dash; (dash = /^-(?: +|$)/.exec(rest)); skip(dash[0].length)) {
      this.#close(column, true);
      this.#open = add(this.#open, "item", "", start + column, { column });
    }
    this.#close(column, false);
    const key = KEY.exec(rest);
    if (key) this.#open = add(this.#open, "key", key[1] ?? "", start + column, { column, opens: true });
    skip(key?.[0].length);
    skip(PROPERTY.exec(rest)?.[0].length);
    const value = VALUE.exec(rest)?.[0].trimEnd();
    if (/^[[{]/.test(rest)) this.#flow(rest, start + column);
    else if (/^[|>]/.test(rest)) this.#inBlockText = true;
    else if (value) add(this.#open, "word", value, start + column, { column, opens: !key });
  }

  #flow(rest: string, start: number): void {
    for (const { 0: token, 1: written, 2: colon, index } of rest.matchAll(FLOW_TOKEN)) {
      const inner = this.#brackets.at(-1);
      const from = start + index;
      const holder = (): Node =>
        inner?.key ?? (inner?.isList ? add(inner.owner, "item", "", from, { flow: true }) : (inner?.owner ?? this.#open));
      if (token === "[" || token === "{") this.#brackets.push({ owner: holder(), isList: token === "[" });
      else if (token === "]" || token === "}") this.#brackets.pop();
      else if (!inner) return;
      else if (token === ",") inner.key = undefined;
      else if (written && colon) inner.key = add(holder(), "key", written, from, { flow: true, opens: true });
      else if (written) add(holder(), "word", written, from, { flow: true, opens: !inner.key && !inner.isList });
    }
  }
}

export function outline(text: string): Node[] {
  const scanner = new Scanner();
  let start = 0;
  for (const line of text.split("\n")) {
    scanner.line(line, start);
    start += line.length + 1;
  }
  return scanner.documents;
}

/** The key or word at this offset. */
export function nodeAt(documents: Node[], offset: number): Node | undefined {
  const waiting = [...documents];
  for (let node; (node = waiting.pop()); ) {
    if (node.from <= offset && offset < node.to) return node;
    for (const child of node.children) waiting.push(child);
  }
}

/** From the document down to `node`. */
export function lineage(node: Node): Node[] {
  const nodes = [];
  for (let next: Node | undefined = node; next; next = next.parent) nodes.push(next);
  return nodes.reverse();
}

/** All that a path of keys leads to. A list stands for its items. */
export function select(node: Node | undefined, path: string): Node[] {
  let found = node ? [node] : [];
  for (const key of path.split(".")) {
    found = found.flatMap(({ children }) => children.filter(({ role, text }) => role === "key" && text === key));
    found = found.flatMap((each) => (each.children[0]?.role === "item" ? each.children : [each]));
  }
  return found;
}

export function words(node: Node | undefined, path: string): string[] {
  return select(node, path).flatMap(({ children: [first] }) => (first?.role === "word" ? [first.text] : []));
}
