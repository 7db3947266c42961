/** Where the full page's editor stood, kept for the tab so that a reload does not lose it. */

export interface Place {
  /** With `length`, it tells whether the same file has been opened again. */
  name: string;
  length: number;
  cursor: number;
  /** The offset of the first line in view. */
  top: number;
}

const KEY = "xdslab-editor-place";

export function keepPlace(place: Place | undefined): void {
  try {
    if (place) sessionStorage.setItem(KEY, JSON.stringify(place));
  } catch {
    // Storage is blocked, and the editor will open at the top.
  }
}

/** Once, so that it does not apply to what is opened later. */
export function takePlace(): Place | undefined {
  try {
    const kept = sessionStorage.getItem(KEY);
    sessionStorage.removeItem(KEY);
    return kept ? (JSON.parse(kept) as Place) : undefined;
  } catch {
    return undefined;
  }
}
