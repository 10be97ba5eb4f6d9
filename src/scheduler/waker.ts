import type { Clock } from '../clock/clock.js';
import type { GapDetector } from '../clock/gap-detector.js';
import { NEVER, SECOND } from '../units.js';
import type { Host } from './host.js';

/** An instance's one timer. Timers stand still in sleep, so it is never set for long. */
export class Waker {
  readonly #clock: Clock;
  readonly #host: Host;
  readonly #detector: GapDetector;
  readonly #onWake: () => void;
  #cancel: (() => void) | undefined;
  #firesAtMs = NEVER;

  constructor(clock: Clock, host: Host, detector: GapDetector, onWake: () => void) {
    this.#clock = clock;
    this.#host = host;
    this.#detector = detector;
    this.#onWake = onWake;
  }

  /** Wakes no later than this after the detector's last look at the clock. */
  wakeIn(wantedMs: number): void {
    const isWatched = !this.#clock.hold && !this.#host.isManaged;
    const delayMs = Math.max(0, Math.min(wantedMs, isWatched ? (this.#host.isHidden() ? 10 * SECOND : SECOND) : NEVER));
    const firesAtMs = this.#clock.monotonic() + delayMs;
    if (this.#cancel && this.#firesAtMs <= firesAtMs + 0.5) return;
    this.clear();
    if (delayMs === NEVER && !this.#clock.hold) return;
    this.#firesAtMs = firesAtMs;
    this.#detector.expect(delayMs);
    this.#cancel = this.#clock.setTimer(this.#fire, Math.ceil(delayMs));
  }

  clear(): void {
    this.#cancel?.();
    this.#cancel = undefined;
    this.#detector.expect(NEVER);
  }

  readonly #fire = (): void => {
    this.#cancel = undefined;
    // A hidden page may set a timer from a timer only once a minute. Another task in between breaks the chain.
    if (this.#host.isHidden()) void this.#clock.breathe().then(this.#onWake);
    else this.#onWake();
  };
}
