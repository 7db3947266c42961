/** What the app draws on the editor's lines: problems, unused rules and the lit range. */

import {
  type Line,
  type Range,
  StateEffect,
  type StateEffectType,
  StateField,
  type Text,
} from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

interface Lines {
  first: number;
  last: number;
}

interface Problem {
  code: string;
  level: "info" | "warning" | "error";
  message: string;
  lines: Lines;
  columns: [number, number];
}

/** A short host or a gateway's name, and what it means. */
interface Hint {
  lines: Lines;
  columns: [number, number];
  text: string;
}

export interface Marks {
  hints: Hint[];
  problems: Problem[];
  unused: { lines: Lines; reason: string | null }[];
}

/** Marks may be a keystroke older than the text, so a line past the end is the last one. */
export function lineAt(doc: Text, number: number): Line {
  return doc.line(Math.max(1, Math.min(number, doc.lines)));
}

/** Columns count characters, and CodeMirror counts UTF-16 units. */
function offset({ from, text }: Line, column: number): number {
  let at = 0;
  for (let passed = 1; passed < column && at < text.length; passed++) at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
  return from + at;
}

/** Underlines the first line only: a whole rule of squiggles cannot be read. */
function underline(doc: Text, { lines, columns, level, message }: Problem): Range<Decoration>[] {
  const line = lineAt(doc, lines.first);
  const from = offset(line, columns[0]);
  const to = lines.last > lines.first ? line.to : Math.max(from, offset(line, columns[1]));
  const mark = Decoration.mark({ class: "underlined", attributes: { title: message, "data-level": level } });
  return from < to ? [mark.range(from, to)] : [];
}

/** A remark below a line, which needs no pointer to be read. */
class Remark extends WidgetType {
  readonly #kind: string;
  readonly #text: string;

  constructor(kind: string, text: string) {
    super();
    this.#kind = kind;
    this.#text = text;
  }

  override eq(other: Remark): boolean {
    return this.#kind === other.#kind && this.#text === other.#text;
  }

  override toDOM(): HTMLElement {
    const remark = document.createElement("div");
    remark.className = "remark";
    remark.dataset.level = this.#kind;
    const pieces = this.#text.split("`");
    const piece = (text: string, index: number): Node | string =>
      index % 2 ? Object.assign(document.createElement("code"), { className: "quoted", textContent: text }) : text;
    remark.append(...(pieces.length % 2 ? pieces.map(piece) : [this.#text]));
    return remark;
  }
}

function remark(doc: Text, line: number, kind: string, text: string): Range<Decoration> {
  const widget = new Remark(kind, text);
  // It stands before the next line: after its own, CodeMirror loses the break when that line's end is typed at.
  const [side, at] = line < doc.lines ? [-1, lineAt(doc, line).to + 1] : [1, doc.length];
  return Decoration.widget({ widget, block: true, side }).range(at);
}

function eachLine(doc: Text, { first, last }: Lines, name: string): Range<Decoration>[] {
  const decoration = Decoration.line({ class: name });
  const length = first > 0 ? Math.min(last, doc.lines) - first + 1 : 0;
  return Array.from({ length }, (_, index) => decoration.range(doc.line(first + index).from));
}

function hint(doc: Text, { lines, columns, text }: Hint): Range<Decoration>[] {
  const line = lineAt(doc, lines.first);
  const [from, to] = [offset(line, columns[0]), offset(line, columns[1])];
  const mark = Decoration.mark({ class: "name-hint", attributes: { title: text } });
  return from < to ? [mark.range(from, to)] : [];
}

interface Layer<T> {
  set: StateEffectType<T>;
  field: StateField<DecorationSet>;
}

/** Decorations that follow edits until the app replaces them. */
function layer<T>(draw: (doc: Text, value: T) => Range<Decoration>[]): Layer<T> {
  const set = StateEffect.define<T>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update(drawn, { effects, changes, newDoc }) {
      const effect = effects.find((each): each is StateEffect<T> => each.is(set));
      return effect ? Decoration.set(draw(newDoc, effect.value), true) : drawn.map(changes);
    },
    provide: (self) => EditorView.decorations.from(self),
  });
  return { set, field };
}

export const lit = layer<Lines>((doc, lines) => eachLine(doc, lines, "line-lit"));

export const marked = layer<Marks>((doc, { problems, unused, hints }) => {
  // Most correct tables have an overlap, so that is only underlined.
  const spelt = problems.filter(({ code }) => code !== "overlap");
  const explained = new Set(spelt.map(({ lines }) => lines.first));
  return [
    ...hints.flatMap((each) => hint(doc, each)),
    ...problems.flatMap((each) => underline(doc, each)),
    ...spelt.map(({ lines, level, message }) => remark(doc, lines.first, level, message)),
    ...unused.flatMap(({ lines, reason }) => [
      ...eachLine(doc, lines, "line-unused"),
      ...(reason && !explained.has(lines.first) ? [remark(doc, lines.first, "info", reason)] : []),
    ]),
  ];
});
