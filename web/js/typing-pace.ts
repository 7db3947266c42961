/** Tells a pause from slow typing. Each keystroke wastes the check of a large mesh that it meets. */

/** In milliseconds. */
const SHORTEST_PAUSE = 350;
const LONGEST_GAP = 1000;
const GAPS_KEPT = 8;

export class TypingPace {
  #last = -Infinity;
  /** Between the latest keystrokes of the present run of typing. */
  #gaps: number[] = [];

  noteKeystroke(now: number): void {
    const gap = now - this.#last;
    this.#gaps = gap > LONGEST_GAP ? [] : [...this.#gaps, gap].slice(-GAPS_KEPT);
    this.#last = now;
  }

  /** How long without a keystroke counts as a pause. */
  get pause(): number {
    return Math.max(SHORTEST_PAUSE, 1.5 * Math.max(...this.#gaps));
  }
}
