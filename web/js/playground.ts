/**
 * What only the full page does: its address, its history and its drafts.
 *
 * Each history entry names the draft that its edits go to. Whatever is opened gets a draft of its
 * own at its first edit, so nothing that is opened overwrites anything.
 */

import type { MountedApp } from "../pkg/xdslab.js";
import * as drafts from "./drafts.js";
import { keepPlace, takePlace } from "./editor-place.js";
import type { Editor } from "./entries/editor.js";
import { addressedLesson, download, EXAMPLE_PREFIX, LESSON_PREFIX, type Opener } from "./sources.js";

interface Entry {
  draft?: string;
  /** The draft that was shown when the entry was made. Another tab may be editing it. */
  copyOf?: string;
}

const LESSON_DRAFT = "lesson:";
/** Stands for the example where a draft's id is expected. */
const EXAMPLE = "example";

const entry = (): Entry => (history.state as Entry | null) ?? {};
const plainAddress = (): string => location.pathname + location.search;
const newId = (): string => crypto.getRandomValues(new Uint32Array(2)).join("-");
const isOwn = ({ id }: drafts.Summary): boolean => !id.startsWith(LESSON_DRAFT);

async function index(folder: "lessons" | "examples"): Promise<{ name: string; title: string }[]> {
  const json = await download(new URL(`${folder}/index.json`, import.meta.url));
  return JSON.parse(new TextDecoder().decode(json)) as { name: string; title: string }[];
}

export class Playground {
  readonly #app: MountedApp;
  readonly #opener: Opener;
  /** The draft that the last notice offered a way back to. */
  #left?: string;
  #warned = false;
  /** Typing that is yet to be stored. */
  #due?: { summary: drafts.Summary; scenario: () => string | undefined };
  #timer?: number;
  #editor?: Editor;

  constructor(app: MountedApp, opener: Opener, signal: AbortSignal) {
    this.#app = app;
    this.#opener = opener;
    addEventListener("popstate", () => void this.follow(), { signal });
    const warnOfLoss = (event: Event): void => {
      if (this.#due || drafts.areAtRisk()) event.preventDefault();
      this.#saveWhatIsDue();
    };
    addEventListener("beforeunload", warnOfLoss, { signal });
    addEventListener("pagehide", () => keepPlace(this.#editor?.place), { signal });
    // Later, it would overwrite what the next app saves.
    signal.addEventListener("abort", () => this.#saveWhatIsDue());
    document.addEventListener("visibilitychange", () => this.#saveWhatIsDue(), { signal });
    // Captured, or the editor would take a dropped file as text to insert.
    for (const type of ["dragover", "drop"] as const) {
      addEventListener(type, (event) => this.#drag(event), { signal, capture: true });
    }
  }

  /** Has it open where the editor stood before a reload. */
  watchEditor(editor: Editor): void {
    this.#editor = editor;
    editor.resumeAt = takePlace();
  }

  /** Shows what the current history entry stands for. */
  async follow(): Promise<void> {
    this.#saveWhatIsDue();
    const [address, lesson] = [location.href, addressedLesson()];
    const latest = (await drafts.list()).find(isOwn)?.id;
    if (!location.hash && !entry().draft && !entry().copyOf) {
      history.replaceState({ copyOf: latest ?? EXAMPLE }, "");
    }
    const id = lesson === undefined ? (entry().draft ?? entry().copyOf) : LESSON_DRAFT + lesson;
    const stored = id && (await drafts.load(id).catch(() => undefined));
    if (address !== location.href) return;
    const opened = await (stored
      ? this.#opener.open({ kind: "scenario", value: stored })
      : this.#opener.openAddress());
    this.#left = latest;
    const isLink = location.hash && lesson === undefined;
    if (latest && (isLink || !opened)) this.#app.offerWayBack();
  }

  /** Called after each change that the user makes. `edited` is false if only the view moved. */
  save(edited: boolean, scenario = this.#app.scenario()): void {
    if (!scenario) return;
    const summary = this.#summary(edited);
    if (summary?.id === this.#due?.summary.id) this.#due = undefined;
    this.#saveWhatIsDue();
    if (summary) this.#store(summary, scenario);
  }

  /** Saves an edit after `delay` milliseconds, unless another follows or something needs it sooner. */
  saveSoon(scenario: () => string | undefined, delay: number): void {
    const summary = this.#summary(true);
    if (summary?.id !== this.#due?.summary.id) this.#saveWhatIsDue();
    this.#due = summary && { summary, scenario };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#saveWhatIsDue(), delay);
  }

  #saveWhatIsDue(): void {
    const [due, scenario] = [this.#due, this.#due?.scenario()];
    this.#due = undefined;
    if (due && scenario) this.#store(due.summary, scenario);
  }

  /** Of the draft that a change goes to, if it goes to one. */
  #summary(edited: boolean): drafts.Summary | undefined {
    const lesson = addressedLesson();
    if (lesson === undefined && !entry().draft) {
      if (!edited) return;
      // An edited link is that link no longer, but Back still leads to it.
      history[location.hash ? "pushState" : "replaceState"]({ draft: newId() }, "", plainAddress());
    }
    const id = lesson === undefined ? entry().draft : LESSON_DRAFT + lesson;
    const about = JSON.parse(this.#app.summary()) as Pick<drafts.Summary, "title" | "progress">;
    return id ? { ...about, id, updated: Date.now() } : undefined;
  }

  #store(summary: drafts.Summary, scenario: string): void {
    drafts.save(summary, scenario).then(
      (displaced) => {
        this.#warned = false;
        if (displaced) this.#makeRoom(displaced);
      },
      (error: unknown) => this.#warn(error),
    );
  }

  /** Another tab is editing the same draft, as a duplicated tab does. Each keeps its version. */
  #makeRoom({ summary, scenario }: drafts.Draft): void {
    // A lesson has one draft, so the other tab's becomes an ordinary one.
    const movesOut = addressedLesson() === undefined && entry().draft === summary.id;
    const id = movesOut ? summary.id : newId();
    drafts.save({ ...summary, id }, scenario).catch((error: unknown) => this.#warn(error));
    if (!movesOut) return;
    history.replaceState({ draft: newId() }, "");
    this.save(true);
  }

  #warn(error: unknown): void {
    if (this.#warned) return;
    this.#warned = true;
    this.#app.complain(`This browser will not keep your work (${String(error)}). Share or download it.`);
  }

  /** `target` is `lesson:NAME`, `#example=NAME`, `next`, a draft's id, `example`, or empty for the draft that was left. */
  async go(target: string): Promise<void> {
    if (target === "next") {
      const names = (await index("lessons").catch(() => [])).map(({ name }) => name);
      const next = names[names.indexOf(addressedLesson() ?? "") + 1];
      return this.go(next ? LESSON_DRAFT + next : EXAMPLE);
    }
    if (target.startsWith(LESSON_DRAFT)) {
      history.pushState(null, "", LESSON_PREFIX + target.slice(LESSON_DRAFT.length));
    } else if (target.startsWith(EXAMPLE_PREFIX)) {
      history.pushState(null, "", target);
    } else {
      history.pushState({ copyOf: target || this.#left }, "", plainAddress());
    }
    await this.follow();
  }

  /** The lessons, the examples and the drafts, as JSON. */
  async library(): Promise<string> {
    this.#saveWhatIsDue();
    const all = await drafts.list();
    const when = (time: number): string =>
      new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    return JSON.stringify({
      lessons: (await index("lessons")).map((lesson, place) => {
        const id = LESSON_DRAFT + lesson.name;
        const progress = all.find((draft) => draft.id === id)?.progress;
        return { ...lesson, id, title: `${place + 1}. ${lesson.title}`, progress };
      }),
      examples: (await index("examples")).map(({ name, title }) => ({ id: EXAMPLE_PREFIX + name, title })),
      drafts: all.filter(isOwn).map((draft) => ({ ...draft, summary: when(draft.updated) })),
    });
  }

  forget(id: string): Promise<void> {
    return drafts.remove(id);
  }

  /** A file joins the lab if it can, and otherwise opens as a new one. */
  async take(files: Iterable<File>): Promise<void> {
    for (const file of [...files]) {
      const bytes = await file.arrayBuffer().then(
        (buffer) => new Uint8Array(buffer),
        (error: Error) => this.#app.complain(`Could not read ${file.name}: ${error.message}`),
      );
      if (!bytes || this.#app.addFile(file.name, bytes)) continue;
      this.#left = entry().draft ?? entry().copyOf;
      if (!this.#app.openFile(file.name, bytes)) continue;
      history.pushState({ draft: newId() }, "", plainAddress());
      this.save(true);
      if (this.#left && this.#left !== EXAMPLE) this.#app.offerWayBack();
    }
  }

  #drag(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") void this.take(event.dataTransfer.files);
  }
}
