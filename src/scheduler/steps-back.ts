import { type GapDetector, MIN_STEP_BACK_MS } from '../clock/gap-detector.js';
import type { Ledger } from '../ledger/ledger.js';
import type { Meta } from '../ledger/meta.js';

/**
 * Decides whether the store has to be adjusted to a step back of the clock. There are two witnesses: this instance's
 * detector, and the time of the last write. Each step must be applied once, and only to what was written before it.
 */
export class StepsBack {
  readonly #detector: GapDetector;
  /** As of the last commit. */
  #epoch: number | undefined;
  #isWatching = false;
  /** The detector's `downUntil` at the last commit, if the instance has watched the clock ever since. */
  #watchedAfter: number | undefined;
  /** Its `downUntil` when this instance last wrote a schedule. */
  #wroteAfter: number | undefined;

  constructor(detector: GapDetector) {
    this.#detector = detector;
  }

  /** Says whether the instance has a timer that looks at the clock. */
  watch(isWatching: boolean): void {
    this.#isWatching = isWatching;
    if (!isWatching) this.#watchedAfter = undefined;
  }

  /** By how much the clock has gone back without the schedules being adjusted. */
  pendingMs(meta: Meta, now: number): number {
    const { steppedBackMs, downUntil } = this.#detector;
    // It would have seen a step. So a later time in the store is that of another clock, as tests have them.
    if (steppedBackMs === 0 && downUntil === this.#watchedAfter) return 0;
    const stepMs = Math.max(meta.clockEpoch === this.#epoch ? steppedBackMs : 0, meta.seenAt - now);
    return stepMs >= MIN_STEP_BACK_MS ? stepMs : 0;
  }

  /** An instance that is new, or back from a gap, may be writing after a step that it missed and another saw. */
  noteWrite(ledger: Ledger): void {
    const { downUntil } = this.#detector;
    if (downUntil === this.#wroteAfter) return;
    ledger.meta.clockEpoch++;
    ledger.metaChanged = true;
    ledger.effects.push(() => (this.#wroteAfter = downUntil));
  }

  /** Returns how far the detector has seen the clock go back. That is dealt with once `ledger` is committed. */
  settle(ledger: Ledger): number {
    const { steppedBackMs, downUntil } = this.#detector;
    ledger.effects.push(() => {
      this.#detector.steppedBackMs -= steppedBackMs;
      this.#epoch = ledger.meta.clockEpoch;
      if (this.#isWatching) this.#watchedAfter = downUntil;
    });
    return steppedBackMs;
  }
}
