/**
 * Colours and indents YAML a line at a time. A full parser would read a large mesh to its end
 * after each paste, and hold up typing while it does.
 */

import { indentService, StreamLanguage, type StringStream } from "@codemirror/language";
import type { Extension } from "@codemirror/state";

interface State {
  /** The column of the key whose `|` or `>` text may go on. */
  blockText?: number;
  /** How many brackets are open. */
  depth: number;
}

const QUOTED = /^(?:"(?:[^"\\]|\\.)*"?|'[^']*'?)/;
const MARK = /^(?:---(?= |$)|[-:](?= |$)|[&*!][^\s,\]}]+)/;
const PLAIN = /^(?:[^:\s]|:(?=\S)|\s+(?=[^\s#]))+/;
const PLAIN_IN_BRACKETS = /^(?:[^:\s,[\]{}]|:(?=\S)|\s+(?=[^\s#]))+/;
const OPENS_TEXT = /^[|>][-+\d]*(?=\s*(?:#|$))/;

/** Where the line's key starts, past any dashes. */
const keyColumn = (line: string): number => /^[ ]*(?:- +)*/.exec(line)?.[0].length ?? 0;

function token(stream: StringStream, state: State): string | null {
  if (stream.sol()) {
    if (stream.indentation() === 0) state.depth = 0;
    if (state.blockText !== undefined && stream.indentation() > state.blockText) {
      stream.skipToEnd();
      return "string";
    }
    state.blockText = undefined;
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(OPENS_TEXT)) {
    const isItem = stream.start === keyColumn(stream.string);
    state.blockText = isItem ? stream.indentation() : keyColumn(stream.string);
  } else if (stream.eat(/[[{]/)) {
    state.depth++;
  } else if (state.depth > 0 && stream.eat(/[\]},]/)) {
    state.depth -= Number(stream.current() !== ",");
  } else if (!stream.match(MARK)) {
    const isQuoted = stream.match(QUOTED);
    if (!isQuoted && !stream.match(state.depth ? PLAIN_IN_BRACKETS : PLAIN)) stream.next();
    return stream.match(/^ *:(?= |$)/, false) ? "propertyName" : isQuoted ? "string" : null;
  }
  return "punctuation";
}

const language = StreamLanguage.define<State>({
  name: "yaml",
  startState: () => ({ depth: 0 }),
  token,
  languageData: { commentTokens: { line: "#" } },
});

/** A new line starts under the last one's key, or one level in if that key has no value yet. */
const indentation = indentService.of((context, position) => {
  const { text } = context.lineAt(position, -1);
  return keyColumn(text) + (/(?::|: [|>][-+]?|[[{])\s*$/.test(text) ? context.unit : 0);
});

export const yaml: Extension = [language, indentation];
