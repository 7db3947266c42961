/** Unsaved work, in IndexedDB. Summaries are stored apart, so that listing reads no large text. */

export interface Summary {
  id: string;
  title: string;
  /** In milliseconds since 1970. */
  updated: number;
  /** For a lesson, how many steps are done and how many there are. */
  progress: [number, number] | null;
}

let opening: Promise<IDBDatabase> | undefined;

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
  return (await opening).transaction(["summaries", "scenarios"], mode);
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

/** `scenario` is JSON. */
export function save(summary: Summary, scenario: string): Promise<void> {
  return write((summaries, scenarios) => {
    summaries.put(summary);
    scenarios.put(scenario, summary.id);
  });
}

export function remove(id: string): Promise<void> {
  return write((summaries, scenarios) => {
    summaries.delete(id);
    scenarios.delete(id);
  });
}

export async function load(id: string): Promise<string | undefined> {
  const store = (await transaction("readonly")).objectStore("scenarios");
  return outcome(store.get(id) as IDBRequest<string | undefined>);
}

/** The newest first. */
export async function list(): Promise<Summary[]> {
  const store = (await transaction("readonly")).objectStore("summaries");
  const all = await outcome(store.getAll() as IDBRequest<Summary[]>);
  return all.sort((a, b) => b.updated - a.updated);
}
