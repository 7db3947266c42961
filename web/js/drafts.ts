/** Unsaved work, in IndexedDB. Summaries are stored apart, so that listing reads no large text. */

export interface Summary {
  id: string;
  title: string;
  /** In milliseconds since 1970. */
  updated: number;
  /** For a lesson, how many steps are done and how many there are. */
  progress: [number, number] | null;
}

export interface Draft {
  summary: Summary;
  /** As JSON. */
  scenario: string;
}

let opening: Promise<IDBDatabase> | undefined;
/** By id, what storage has refused. It lasts as long as the tab, and is offered again at each save. */
const refused = new Map<string, Draft>();
/** By id, the scenario that this tab last read or wrote. Any other in its place is another tab's. */
const known = new Map<string, string>();

function outcome<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = (): void => resolve(request.result);
    request.onerror = (): void => reject(request.error as Error);
  });
}

async function transaction(mode: IDBTransactionMode): Promise<IDBTransaction> {
  opening ??= (async (): Promise<IDBDatabase> => {
    const request = indexedDB.open("xdslab", 1);
    request.onupgradeneeded = (): void => {
      request.result.createObjectStore("summaries", { keyPath: "id" });
      request.result.createObjectStore("scenarios");
    };
    return outcome(request);
  })();
  try {
    return (await opening).transaction(["summaries", "scenarios"], mode);
  } catch (error) {
    // Clearing the site's data closes the database, and a block may be lifted.
    opening = undefined;
    throw error;
  }
}

async function write(change: (summaries: IDBObjectStore, scenarios: IDBObjectStore) => void): Promise<void> {
  const writing = await transaction("readwrite");
  change(writing.objectStore("summaries"), writing.objectStore("scenarios"));
  // Committed now, it survives a reload that follows at once.
  writing.commit();
  await new Promise((resolve, reject) => {
    writing.oncomplete = resolve;
    writing.onabort = (): void => reject(writing.error as Error);
  });
}

async function put(draft: Draft): Promise<Draft | undefined> {
  const { id } = draft.summary;
  const reads: IDBRequest[] = [];
  await write((summaries, scenarios) => {
    reads.push(summaries.get(id), scenarios.get(id));
    summaries.put(draft.summary);
    scenarios.put(draft.scenario, id);
  });
  const [summary, scenario] = reads.map(({ result }) => result as unknown) as [Summary?, string?];
  const expected = known.get(id);
  known.set(id, draft.scenario);
  return summary && scenario && scenario !== expected && scenario !== draft.scenario ? { summary, scenario } : undefined;
}

/** Resolves to what another tab had saved under the same id, which the caller must find room for. */
export async function save(summary: Summary, scenario: string): Promise<Draft | undefined> {
  const displaced = await put({ summary, scenario }).catch((error: unknown) => {
    refused.set(summary.id, { summary, scenario });
    throw error;
  });
  refused.delete(summary.id);
  for (const [id, draft] of refused) {
    put(draft).then(
      () => refused.get(id) === draft && refused.delete(id),
      () => undefined,
    );
  }
  return displaced;
}

/** Whether closing the tab would lose work. */
export function areAtRisk(): boolean {
  return refused.size > 0;
}

export async function remove(id: string): Promise<void> {
  const wasRefused = refused.delete(id);
  await write((summaries, scenarios) => {
    summaries.delete(id);
    scenarios.delete(id);
  }).catch((error: unknown) => {
    if (!wasRefused) throw error;
  });
}

export async function load(id: string): Promise<string | undefined> {
  const held = refused.get(id);
  if (held) return held.scenario;
  const store = (await transaction("readonly")).objectStore("scenarios");
  const scenario = await outcome(store.get(id) as IDBRequest<string | undefined>);
  if (scenario) known.set(id, scenario);
  return scenario;
}

/** The newest first. */
export async function list(): Promise<Summary[]> {
  const stored = await transaction("readonly")
    .then((reading) => outcome(reading.objectStore("summaries").getAll() as IDBRequest<Summary[]>))
    .catch(() => []);
  const held = [...refused.values()].map(({ summary }) => summary);
  return [...held, ...stored.filter(({ id }) => !refused.has(id))].sort((a, b) => b.updated - a.updated);
}
