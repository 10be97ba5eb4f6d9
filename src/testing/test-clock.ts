import type { Duration, Time } from '../api/spec.js';
import type { Clock } from '../clock/clock.js';
import { systemClock } from '../clock/system-clock.js';
import { readDuration } from '../input/duration.js';
import { readMoment } from '../input/time.js';
import { zoneNamed } from '../timing/zone.js';
import { NEVER } from '../units.js';

/** A clock that moves only when told. Each method resolves once its schedulers have done all that they can. */
export interface TestClock extends Clock {
  /** Time passes with the machine awake: everything runs at its time. */
  advance(duration: Duration): Promise<void>;
  /** Time passes with the lid closed: a gap. */
  sleep(duration: Duration): Promise<void>;
  /** The wall clock is set, forward or back, and no time passes. */
  set(time: Time): Promise<void>;
}

interface Timer {
  readonly firesAtMs: number;
  readonly callback: () => void;
}

/** Text with no offset is read as UTC. */
export function testClock(startAt: Time = Date.now()): TestClock {
  const readTime = (field: string, time: Time): number => zoneNamed('UTC').resolve(readMoment(field, time));
  const timers = new Set<Timer>();
  let wallOffset = readTime('startAt', startAt);
  let awakeMs = 0;
  let holds = 0;
  const onReleased: (() => void)[] = [];
  let lastMove: Promise<void> | undefined;

  /** Lets schedulers commit, and jobs that wait for nothing real finish. */
  async function settle(): Promise<void> {
    do {
      if (holds > 0) await new Promise<void>((resolve) => onReleased.push(resolve));
      await systemClock.breathe();
    } while (holds > 0);
  }

  function fire(untilMs: number): Promise<void> {
    for (const timer of Array.from(timers)) if (timer.firesAtMs <= untilMs && timers.delete(timer)) timer.callback();
    return settle();
  }

  async function pass(awakeForMs: number, jump: () => void): Promise<void> {
    // With nothing to wait for, the clock has moved by the time the call returns.
    if (holds > 0 || timers.size > 0) await settle().then(() => fire(NEVER));
    const endMs = awakeMs + awakeForMs;
    for (;;) {
      const nextMs = Math.min(...Array.from(timers, (timer) => timer.firesAtMs));
      if (nextMs > endMs) break;
      awakeMs = nextMs;
      await fire(nextMs);
    }
    awakeMs = endMs;
    jump();
    await fire(NEVER);
  }

  /** Moves that are not awaited take turns. */
  async function move(awakeForMs: number, jump: () => void = () => {}): Promise<void> {
    const isIdle = holds === 0 && timers.size === 0;
    const own = lastMove && !isIdle ? lastMove.then(() => pass(awakeForMs, jump)) : pass(awakeForMs, jump);
    lastMove = own;
    await own;
    if (lastMove === own) lastMove = undefined;
  }

  return {
    now: () => wallOffset + awakeMs,
    monotonic: () => awakeMs,
    breathe: () => systemClock.breathe(),
    setTimer(callback, delayMs) {
      const timer = { firesAtMs: awakeMs + delayMs, callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    hold() {
      holds++;
      return () => {
        if (--holds === 0) for (const resolve of onReleased.splice(0)) resolve();
      };
    },
    advance: async (duration) => move(readDuration('duration', duration)),
    async sleep(duration) {
      const ms = readDuration('duration', duration);
      return move(0, () => (wallOffset += ms));
    },
    async set(time) {
      const at = readTime('time', time);
      return move(0, () => (wallOffset = at - awakeMs));
    },
  };
}
