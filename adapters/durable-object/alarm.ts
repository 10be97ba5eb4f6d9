import type { Clock } from '../../src/clock/clock.js';
import { MINUTE, NEVER } from '../../src/units.js';
import type { AlarmInfo, DurableStorage } from './platform.js';

/** `setAlarm` refuses the years after 2189. An alarm that comes too early just sets the next. */
const LAST_ALARM_AT = 6_900_000_000_000;
/** Longer than the platform's lateness and its six retries together. An alarm this overdue has been given up on. */
const STALE_MS = 5 * MINUTE;

/** The object's one alarm. */
export class Alarm {
  /** Until a pass has seen the store, there may be dead claims that need the alarm which is set. */
  mayPostpone = false;
  /** The platform is ringing again after a failure. */
  isRetry = false;

  readonly #storage: DurableStorage;
  readonly #clock: Clock;
  #isRinging = false;
  #wasSetWhileRinging = false;
  /** The time that the last alarm to ring was set for. */
  #rangFor = 0;

  constructor(storage: DurableStorage, clock: Clock) {
    this.#storage = storage;
    this.#clock = clock;
  }

  /** The handler begins. Until it leaves, commits do not move the alarm. */
  enter(info: AlarmInfo | undefined): void {
    this.isRetry = (info?.retryCount ?? 0) > 0;
    this.#isRinging = true;
    this.#wasSetWhileRinging = false;
    this.#rangFor = info?.scheduledTime ?? 0;
  }

  /** The platform clears an alarm that has rung, which costs no write. */
  async leave(wakeAt: number): Promise<void> {
    this.#isRinging = false;
    if (wakeAt < NEVER || this.#wasSetWhileRinging) await this.set(wakeAt);
  }

  /** Keeps the alarm in step with the store, and repairs one that is lost or stale. A due one is never put off. */
  async follow(wakeAt: number): Promise<void> {
    if (this.#isRinging) return;
    const armedAt = (await this.#storage.getAlarm()) ?? NEVER;
    const wantedAt = this.#clamp(wakeAt);
    const now = this.#clock.now();
    // It would ring with nothing to do. One that is due already is let ring, unless nothing is left at all.
    const isNeedless = armedAt < Math.min(wakeAt, wantedAt) && (armedAt > now || wakeAt === NEVER);
    const isStale = now - armedAt >= STALE_MS;
    if (wantedAt < armedAt || (this.mayPostpone && (isNeedless || isStale))) await this.set(wakeAt);
  }

  set(wakeAt: number): Promise<void> {
    this.#wasSetWhileRinging = true;
    return wakeAt < NEVER ? this.#storage.setAlarm(this.#clamp(wakeAt)) : this.#storage.deleteAlarm();
  }

  /** An alarm that is set for the time of the one that is ringing never comes. */
  #clamp(wakeAt: number): number {
    const earliestAt = Math.max(this.#clock.now(), this.#rangFor) + 1;
    return wakeAt === NEVER ? NEVER : Math.max(earliestAt, Math.min(wakeAt, LAST_ALARM_AT));
  }
}
