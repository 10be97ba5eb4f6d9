import { NEVER, SECOND } from '../units.js';
import type { Clock } from './clock.js';

/** Shorter absences are not reported. */
export const MIN_GAP_MS = 5 * SECOND;
/** Smaller steps back are taken for the drift between two clocks. */
export const MIN_STEP_BACK_MS = SECOND;
const DRIFT_NOISE_MS = 50;
/** A hidden tab's timers come up to a second late as a matter of course. */
const TIMER_NOISE_MS = 1500;

export interface Span {
  readonly from: number;
  readonly to: number;
}

/**
 * Compares the wall clock, the monotonic clock and the timer. Sleep shows as the first running ahead of the second,
 * and a freeze as a timer that is long overdue.
 */
export class GapDetector {
  /** Time spent awake, which is what timeouts count. */
  awakeMs = 0;
  /** The last wall time that this instance did not witness. */
  downUntil = -NEVER;
  /** Noticed and not yet dealt with. Whoever deals with them resets them. */
  absence: Span | null = null;
  steppedBackMs = 0;

  readonly #clock: Clock;
  #wall = NaN;
  #monotonic = NaN;
  #expectedBy = NEVER;
  #wokeAtMs = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get awakeForMs(): number {
    return this.awakeMs - this.#wokeAtMs;
  }

  /** A timer was set at the last observation. `NEVER` for none. */
  expect(delayMs: number): void {
    this.#expectedBy = this.#monotonic + delayMs;
  }

  /** Stops vouching for the time until now. */
  forget(): void {
    this.#wokeAtMs = this.awakeMs;
  }

  /** Reads the clocks, and returns the wall time. `isOnTimer` says that the expected timer has just fired. */
  observe(isOnTimer = false): number {
    const now = Math.floor(this.#clock.now());
    const monotonic = this.#clock.monotonic();
    const lateMs = monotonic - this.#expectedBy;
    let passedMs = monotonic - this.#monotonic;
    // Some fake timers leave the monotonic clock real. A timer that fires proves that its delay has passed.
    if (isOnTimer && lateMs < 0) passedMs = Math.max(passedMs, Math.min(passedMs - lateMs, now - this.#wall));
    const driftMs = now - this.#wall - passedMs;
    // A wall clock that stands still is a test's, and has not gone back.
    const hasMoved = now !== this.#wall;
    this.#wall = now;
    this.#monotonic = monotonic;
    if (lateMs > 0) this.#expectedBy = monotonic;

    const frozenMs = lateMs > TIMER_NOISE_MS ? lateMs : 0;
    const lostMs = Math.round(frozenMs + (driftMs > DRIFT_NOISE_MS ? driftMs : 0));
    if (passedMs > 0) this.awakeMs += passedMs - frozenMs;
    if (hasMoved && driftMs <= -MIN_STEP_BACK_MS) {
      this.steppedBackMs -= Math.round(driftMs);
      this.downUntil += driftMs;
      this.absence = null;
    }
    if (lostMs > 0) this.downUntil = now;
    if (lostMs >= MIN_GAP_MS) {
      this.absence = { from: this.absence?.from ?? now - lostMs, to: now };
      this.#wokeAtMs = this.awakeMs;
    }
    return now;
  }
}
