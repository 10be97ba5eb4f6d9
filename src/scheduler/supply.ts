import type { GapDetector } from '../clock/gap-detector.js';
import { type SchedulerError, wrap } from '../errors.js';
import { NEVER } from '../units.js';
import { Backoff } from './backoff.js';
import type { Settings } from './settings.js';

/** Gets the runner ready, one try at a time. */
export class Supply {
  readonly #settings: Settings;
  readonly #backoff: Backoff;
  readonly #onDone: (fault?: SchedulerError, isFirst?: boolean) => void;
  #preparing: Promise<void> | undefined;

  constructor(settings: Settings, detector: GapDetector, onDone: (fault?: SchedulerError, isFirst?: boolean) => void) {
    this.#settings = settings;
    this.#backoff = new Backoff(detector);
    this.#onDone = onDone;
  }

  /** Neither preparing the runner nor waiting to. */
  get isIdle(): boolean {
    return !this.#preparing && !this.#backoff.isFailing;
  }

  /** Until a failed runner should be tried again. */
  get retryInMs(): number {
    return this.#preparing || this.#settings.runner.isReady ? NEVER : this.#backoff.leftMs;
  }

  /** Never rejects. */
  prepare(): Promise<void> {
    this.#preparing ??= this.#try();
    return this.#preparing;
  }

  /** The same, unless the last failure is too recent. */
  prepareInTime(): void {
    if (!this.#backoff.isFailing || this.#backoff.leftMs <= 0) void this.prepare();
  }

  async #try(): Promise<void> {
    const release = this.#settings.clock.hold?.();
    const fault = await this.#settings.runner
      .prepare()
      .catch((error: unknown) => wrap('worker-failed', 'The worker failed', error));
    this.#preparing = undefined;
    if (fault) {
      this.#onDone(fault, this.#backoff.fail());
    } else {
      this.#backoff.clear();
      this.#onDone();
    }
    release?.();
  }
}
