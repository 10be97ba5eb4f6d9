import type { GapDetector } from '../clock/gap-detector.js';
import { NEVER, SECOND } from '../units.js';

const MAX_WAIT_MS = 30 * SECOND;

/** Paces the tries at something that keeps failing, in awake time. */
export class Backoff {
  readonly #detector: GapDetector;
  #waitMs = 0;
  #retryAtMs = NEVER;

  constructor(detector: GapDetector) {
    this.#detector = detector;
  }

  get isFailing(): boolean {
    return this.#waitMs > 0;
  }

  /** Until the next try. `NEVER` if the last one did not fail. */
  get leftMs(): number {
    return this.#retryAtMs - this.#detector.awakeMs;
  }

  /** Returns whether this failure is the first of its streak. */
  fail(maxWaitMs = NEVER): boolean {
    const isFirst = !this.isFailing;
    this.#waitMs = Math.min(MAX_WAIT_MS, maxWaitMs, 2 * this.#waitMs || SECOND);
    this.#retryAtMs = this.#detector.awakeMs + this.#waitMs;
    return isFirst;
  }

  clear(): void {
    this.#waitMs = 0;
    this.#retryAtMs = NEVER;
  }
}
