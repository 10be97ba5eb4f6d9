import type { Clock } from '../../src/clock/clock.js';
import { NEVER } from '../../src/units.js';
import type { DurableStorage } from './platform.js';

/** `setAlarm` refuses the years after 2189. An alarm that comes too early just sets the next. */
const LAST_ALARM_AT = 6_900_000_000_000;

/** The object's one alarm. */
export class Alarm {
  /** Until a pass has seen the store, there may be dead claims that need the alarm which is set. */
  mayPostpone = false;

  readonly #storage: DurableStorage;
  readonly #clock: Clock;
  /** While the handler runs: the time that its alarm was set for. */
  #ringingFor: number | undefined;
  #wasSetWhileRinging = false;

  constructor(storage: DurableStorage, clock: Clock) {
    this.#storage = storage;
    this.#clock = clock;
  }

  /** The handler begins. Until it leaves, commits do not move the alarm. */
  enter(scheduledTime = 0): void {
    this.#ringingFor = scheduledTime;
    this.#wasSetWhileRinging = false;
  }

  async leave(wakeAt: number): Promise<void> {
    const done = wakeAt < NEVER || this.#wasSetWhileRinging ? this.set(wakeAt) : undefined;
    this.#ringingFor = undefined;
    await done;
  }

  /** Keeps the alarm in step with the store, and repairs one that was lost. One that is due is never put off. */
  async follow(wakeAt: number): Promise<void> {
    if (this.#ringingFor !== undefined) return;
    const armedAt = (await this.#storage.getAlarm()) ?? NEVER;
    const wantedAt = this.#clamp(wakeAt);
    const isNeedless =
      this.mayPostpone && Math.min(wakeAt, wantedAt) > armedAt && (armedAt > this.#clock.now() || wakeAt === NEVER);
    if (wantedAt < armedAt || isNeedless) await this.set(wakeAt);
  }

  set(wakeAt: number): Promise<void> {
    this.#wasSetWhileRinging = true;
    return wakeAt < NEVER ? this.#storage.setAlarm(this.#clamp(wakeAt)) : this.#storage.deleteAlarm();
  }

  /** An alarm that is set for the time of the one that is ringing never comes. */
  #clamp(wakeAt: number): number {
    const earliestAt = Math.max(this.#clock.now(), this.#ringingFor ?? 0) + 1;
    return wakeAt === NEVER ? NEVER : Math.max(earliestAt, Math.min(wakeAt, LAST_ALARM_AT));
  }
}
