/** The YAML editor. It is told of places in lines, so that the app need not count UTF-16 units. */

import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { Annotation, Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { lineAt, lit, type Marks, marked } from "../editor-marks.js";
import type { Place } from "../editor-place.js";
import { yaml } from "../yaml-mode.js";

export * from "../help/codemirror.js";

export interface Change {
  from: number;
  to: number;
  insert: string;
  /** The cursor's, afterwards. */
  line: number;
}

export interface EditorEvents {
  /** `text` is the file's, after the change. */
  onChange(name: string, text: string, change: Change): void;
  /** The line under the pointer, or 0 for none. */
  onPoint(line: number): void;
  /** The line that the cursor was put on. */
  onPick(line: number): void;
  /** The text of every file, for the names that they define. */
  files(): string[];
}

/** Marks a change that the app knows of, and so need not be told of. */
const fromApp = Annotation.define<true>();

/** In characters. CodeMirror takes long enough over more for the lab to start meanwhile. */
const LONG_PASTE = 200_000;

const helpSlot = new Compartment();

/** Left to itself, Chromium keeps a replaced selection's colour in a `style`, which the policy forbids. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    if (inputType !== "insertText" || !data || state.selection.main.empty || state.readOnly) return false;
    view.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export class Editor {
  /** Where to open the first file, if that is the one. */
  resumeAt?: Place;
  readonly #view: EditorView;
  readonly #events: EditorEvents;
  readonly #wraps: boolean;
  /** Each file keeps its undo history and cursor while another is shown. */
  readonly #hidden = new Map<string, EditorState>();
  #name?: string;
  #text = "";
  #hasReturns = false;
  /** A long paste that the app has been told of, but that is not shown yet. */
  #unshown?: Change;
  #pointed = 0;
  #help: Extension = [];
  #loadingHelp?: Promise<void>;

  /** With `wraps`, long lines wrap, so that nothing scrolls inside a widget. */
  constructor(parent: HTMLElement, events: EditorEvents, wraps: boolean) {
    this.#events = events;
    this.#wraps = wraps;
    this.#view = new EditorView({ parent, root: parent.getRootNode() as ShadowRoot });
    const { dom } = this.#view;
    dom.addEventListener("mousemove", (event) => this.#point(this.#lineUnder(event)));
    dom.addEventListener("mouseleave", () => this.#point(0));
    for (const type of ["focusin", "mousemove"]) {
      dom.addEventListener(type, () => void (this.#loadingHelp ??= this.#loadHelp()));
    }
  }

  show(name: string, text: string, readOnly: boolean): void {
    const view = this.#view;
    if (name !== this.#name) {
      if (this.#name !== undefined) this.#hidden.set(this.#name, view.state);
      const kept = this.#hidden.get(name);
      view.setState(kept?.readOnly === readOnly ? kept : this.#newState(name, text, readOnly));
      view.dispatch({ effects: helpSlot.reconfigure(this.#help) });
      view.scrollDOM.scrollTop = 0;
      this.#name = name;
      this.#resume();
    } else if (text === this.#text) {
      return;
    }
    [this.#text, this.#hasReturns] = [text, text.includes("\r")];
    const insert = view.state.toText(text);
    if (!insert.eq(view.state.doc)) {
      const changes = { from: 0, to: view.state.doc.length, insert };
      // One step of the history, however soon it follows or is followed by typing.
      view.dispatch({ changes, annotations: [fromApp.of(true), isolateHistory.of("full")] });
    }
  }

  get place(): Place | undefined {
    const [view, name] = [this.#view, this.#name];
    const { from: top } = view.lineBlockAtHeight(view.scrollDOM.scrollTop);
    return name === undefined ? undefined : { name, length: view.state.doc.length, cursor: view.state.selection.main.head, top };
  }

  /** The app calls this whenever it is drawn, and so before any other input is handled. */
  catchUp(): void {
    const changes = this.#unshown;
    if (!changes) return;
    this.#unshown = undefined;
    const selection = { anchor: changes.from + changes.insert.length };
    this.#view.dispatch({ changes, selection, scrollIntoView: true, userEvent: "input.paste", annotations: fromApp.of(true) });
  }

  mark(json: string): void {
    this.#view.dispatch({ effects: marked.set.of(JSON.parse(json) as Marks) });
  }

  /** Lights these lines; none if `first` is 0. */
  light(first: number, last: number): void {
    this.#view.dispatch({ effects: lit.set.of({ first, last }) });
  }

  /** Scrolls the editor to these lines, and never the page around it. */
  reveal(first: number, last: number, scrollsPage: boolean): void {
    const view = this.#view;
    view.requestMeasure({
      read: () => ({
        top: view.lineBlockAt(lineAt(view.state.doc, first).from).top,
        bottom: view.lineBlockAt(lineAt(view.state.doc, last).from).bottom,
      }),
      write: ({ top, bottom }) => {
        const { scrollTop, clientHeight } = view.scrollDOM;
        if (top < scrollTop || bottom > scrollTop + clientHeight) {
          view.scrollDOM.scrollTop = top - Math.max(8, (clientHeight - (bottom - top)) / 2);
        }
        const y = view.documentTop + top;
        if (scrollsPage && (y < 0 || y > innerHeight - 40)) scrollBy(0, y - innerHeight / 3);
      },
    });
  }

  destroy(): void {
    this.#view.destroy();
  }

  #resume(): void {
    const place = this.resumeAt;
    this.resumeAt = undefined;
    if (!place || place.name !== this.#name || place.length !== this.#view.state.doc.length) return;
    const effects = place.top ? EditorView.scrollIntoView(place.top, { y: "start", yMargin: 0 }) : [];
    this.#view.dispatch({ selection: { anchor: place.cursor }, effects, annotations: fromApp.of(true) });
  }

  async #loadHelp(): Promise<void> {
    try {
      const url = new URL("help.js", import.meta.url);
      const { help } = (await import(url.href)) as typeof import("../help/index.js");
      this.#help = await help(this.#events.files);
      this.#view.dispatch({ effects: helpSlot.reconfigure(this.#help) });
    } catch (error) {
      console.warn("xdslab's editor goes on without completion and hover text.", error);
    }
  }

  #newState(name: string, text: string, readOnly: boolean): EditorState {
    const extensions = [
      this.#wraps ? EditorView.lineWrapping : [],
      lineNumbers(),
      history(),
      typeOverSelection,
      EditorView.domEventHandlers({ paste: (event) => this.#takeLongPaste(name, event) }),
      yaml,
      placeholder("Paste a VirtualService and its DestinationRule here."),
      // Escape and then Tab leaves the editor.
      keymap.of([...defaultKeymap, ...historyKeymap, ...(readOnly ? [] : [indentWithTab])]),
      helpSlot.of([]),
      marked.field,
      lit.field,
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of({ "aria-label": `${name}, YAML`, tabindex: "0" }),
      EditorView.updateListener.of(({ changes, docChanged, selectionSet, state, transactions }) => {
        if (transactions.some((transaction) => transaction.annotation(fromApp))) return;
        const line = state.doc.lineAt(state.selection.main.head).number;
        if (docChanged) {
          let [from, to] = [Infinity, 0];
          changes.iterChangedRanges((start, end) => ([from, to] = [Math.min(from, start), end]));
          // The editor drops each `\r`, so its offsets do not fit a text that has them.
          if (this.#hasReturns) [from, to] = [0, changes.length];
          const insert = state.sliceDoc(from, to + changes.newLength - changes.length);
          if (this.#hasReturns) [to, this.#hasReturns] = [this.#text.length, false];
          this.#tell(name, { from, to, insert, line });
        } else if (selectionSet) {
          this.#events.onPick(line);
        }
      }),
    ];
    return EditorState.create({ doc: text, extensions });
  }

  #takeLongPaste(name: string, { clipboardData }: ClipboardEvent): boolean {
    const { doc, readOnly, selection } = this.#view.state;
    const pasted = clipboardData?.getData("text/plain") ?? "";
    if (pasted.length < LONG_PASTE || readOnly || this.#hasReturns || this.#unshown) return false;
    const [{ from, to }, insert] = [selection.main, pasted.replace(/\r\n?/g, "\n")];
    let line = doc.lineAt(from).number;
    for (let at = 0; (at = insert.indexOf("\n", at) + 1); ) line++;
    this.#tell(name, (this.#unshown = { from, to, insert, line }));
    return true;
  }

  #tell(name: string, change: Change): void {
    this.#text = this.#text.slice(0, change.from) + change.insert + this.#text.slice(change.to);
    this.#point(0);
    this.#events.onChange(name, this.#text, change);
  }

  #lineUnder(event: MouseEvent): number {
    const height = event.clientY - this.#view.documentTop;
    const block = this.#view.lineBlockAtHeight(height);
    return height > block.bottom ? 0 : this.#view.state.doc.lineAt(block.from).number;
  }

  #point(line: number): void {
    if (line !== this.#pointed) this.#events.onPoint((this.#pointed = line));
  }
}
