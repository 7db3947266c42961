/** Markdown from strangers. Nodes are built from tokens, so no HTML is ever parsed. */

import { Lexer, type MarkedToken, type Token, type Tokens, walkTokens } from "marked";

/** The lexer is not linear in every input, so longer text is shown as it is. */
const LONGEST = 20_000;

type Content = Node | string;
type Link = Tokens.Link & { inPage?: string };

/** Gives the address within the page that a link stands for, if any. Only the site's own text has one. */
type Resolve = (href: string) => string | undefined;

export function render(text: string, resolve?: Resolve): Content[] {
  try {
    if (text.length > LONGEST) return [element("pre", [text])];
    const tokens = new Lexer().lex(text);
    void walkTokens(tokens, (token) => {
      if (token.type === "link") (token as Link).inPage = resolve?.((token as Link).href);
    });
    return nodes(tokens);
  } catch {
    // Nesting that is too deep for the stack.
    return [element("pre", [text])];
  }
}

function element(name: string, children: Content[] = []): HTMLElement {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

function nodes(tokens: Token[] = []): Content[] {
  return tokens.flatMap((token) => node(token as MarkedToken));
}

function node(token: MarkedToken): Content | Content[] {
  switch (token.type) {
    case "space":
    case "def":
      return [];
    case "text":
      return token.tokens ? nodes(token.tokens) : token.text;
    case "escape":
    case "image":
      return token.text;
    case "paragraph":
      return element("p", nodes(token.tokens));
    case "heading":
      return element("p", [element("strong", nodes(token.tokens))]);
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return element(token.type, nodes(token.tokens));
    case "br":
    case "hr":
      return element(token.type);
    case "codespan":
      return element("code", [token.text]);
    case "code":
      return element("pre", [element("code", [token.text])]);
    case "list":
      return element(token.ordered ? "ol" : "ul", nodes(token.items));
    case "list_item":
      return element("li", nodes(token.tokens));
    case "link":
      return link(token);
    case "table":
      return element("table", [row("th", token.header), ...token.rows.map((cells) => row("td", cells))]);
    default:
      return token.raw;
  }
}

function row(name: string, cells: Tokens.TableCell[]): HTMLElement {
  return element("tr", cells.map((cell) => element(name, nodes(cell.tokens))));
}

function link({ href, tokens, inPage }: Link): Content | Content[] {
  if (inPage) return Object.assign(element("a", nodes(tokens)), { href: inPage });
  if (!/^https?:\/\//i.test(href)) return nodes(tokens);
  return Object.assign(element("a", nodes(tokens)), { href, target: "_blank", rel: "noopener noreferrer" });
}
