/**
 * Colours and indents YAML a line at a time, and only what is in view. A parser would read a large
 * mesh to its end after each paste, and hold up typing while it does.
 */

import { indentService, StringStream } from "@codemirror/language";
import { EditorState, type Extension, Prec, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

interface State {
  /** The column of the key whose `|` or `>` text may go on. */
  blockText?: number;
  /** A quotation that is still open, and the column past which its lines start. */
  open?: { end: RegExp; indentation: number };
  /** How many brackets are open. */
  depth: number;
}

const [DOUBLE_QUOTE_END, SINGLE_QUOTE_END] = [/^(?:[^"\\]|\\.)*"/, /^(?:[^']|'')*'(?!')/];
const MARK = /^(?:---(?= |$)|[-:](?= |$)|[&*!][^\s,\]}]+)/;
const PLAIN = /^(?:[^:\s]|:(?=\S)|\s+(?=[^\s#]))+/;
const PLAIN_IN_BRACKETS = /^(?:[^:\s,[\]{}]|:(?=\S)|\s+(?=[^\s#]))+/;
const OPENS_TEXT = /^[|>][-+\d]*(?=\s*(?:#|$))/;

const colour = (name: string): Decoration => Decoration.mark({ class: `syntax-${name}` });
const [KEY, TEXT, COMMENT, SIGN] = [colour("key"), colour("text"), colour("comment"), colour("mark")];

/** How many lines above the view may bear on its colours, and how much of a line is coloured. */
const LOOK_BACK = 1000;
const LONGEST_COLOURED = 2000;

/** Where the line's key starts, past any dashes. */
const keyColumn = (line: string): number => /^[ ]*(?:- +)*/.exec(line)?.[0].length ?? 0;

/** Reads on to the closing quote, or else to the end of the line. */
function quotation(stream: StringStream, state: State, open: NonNullable<State["open"]>): Decoration {
  state.open = stream.match(open.end) ? undefined : open;
  if (state.open) stream.skipToEnd();
  return TEXT;
}

function token(stream: StringStream, state: State): Decoration | null {
  if (stream.sol()) {
    if (stream.indentation() === 0) state.depth = 0;
    if (state.blockText !== undefined && stream.indentation() > state.blockText) {
      stream.skipToEnd();
      return TEXT;
    }
    state.blockText = undefined;
    // Otherwise a quote that is being typed would colour all below it.
    if (state.open && stream.indentation() > state.open.indentation) return quotation(stream, state, state.open);
    state.open = undefined;
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/^#.*/)) return COMMENT;
  if (stream.match(OPENS_TEXT)) {
    const isItem = stream.start === keyColumn(stream.string);
    state.blockText = isItem ? stream.indentation() : keyColumn(stream.string);
  } else if (stream.eat(/[[{]/)) {
    state.depth++;
  } else if (state.depth > 0 && stream.eat(/[\]},]/)) {
    state.depth -= Number(stream.current() !== ",");
  } else if (!stream.match(MARK)) {
    const quote = stream.eat(/["']/);
    const end = quote === '"' ? DOUBLE_QUOTE_END : SINGLE_QUOTE_END;
    const indentation = Math.min(keyColumn(stream.string), stream.start - 1);
    if (quote) quotation(stream, state, { end, indentation });
    else if (!stream.match(state.depth ? PLAIN_IN_BRACKETS : PLAIN)) stream.next();
    return stream.match(/^ *:(?= |$)/, false) ? KEY : quote ? TEXT : null;
  }
  return SIGN;
}

function paint({ state: { doc, tabSize }, viewport }: EditorView): DecorationSet {
  const [top, bottom] = [doc.lineAt(viewport.from).number, doc.lineAt(viewport.to).number];
  // Nothing goes on past a line at the margin.
  let first = top;
  while (first > Math.max(1, top - LOOK_BACK) && !/^\S/.test(doc.line(first).text)) first--;
  const [colours, state] = [new RangeSetBuilder<Decoration>(), { depth: 0 }];
  for (let number = first; number <= bottom; number++) {
    const { from, text } = doc.line(number);
    const stream = new StringStream(text.slice(0, LONGEST_COLOURED), tabSize, 2);
    for (; !stream.eol(); stream.start = stream.pos) {
      const found = token(stream, state);
      if (found && number >= top) colours.add(from + stream.start, from + stream.pos, found);
    }
  }
  return colours.finish();
}

const colouring = ViewPlugin.define(
  (view) => ({
    colours: paint(view),
    update({ docChanged, viewportChanged }: ViewUpdate): void {
      if (docChanged || viewportChanged) this.colours = paint(view);
    },
  }),
  { decorations: ({ colours }) => colours },
);

const comments = EditorState.languageData.of(() => [{ commentTokens: { line: "#" } }]);

/** A new line starts under the last one's key, or one level in if that key has no value yet. */
const indentation = indentService.of((context, position) => {
  const { text } = context.lineAt(position, -1);
  return keyColumn(text) + (/(?::|: [|>][-+]?|[[{])\s*$/.test(text) ? context.unit : 0);
});

export const yaml: Extension = [Prec.high(colouring), comments, indentation];
