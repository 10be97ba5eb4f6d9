import type { Schedule } from 'misfire';
import { SECOND, toSecond } from '../format.js';
import { BEAT_MS } from '../live/lanes.js';
import type { Scenario, Spec } from './simulate.js';

/** What the live schedules would do if the lid closed in a moment. Each is copied as newly declared. */
export function lidScenario(schedules: readonly Schedule[], closedForMs: number): Scenario {
  const beatAt = Math.ceil(Date.now() / BEAT_MS) * BEAT_MS;
  // The lid opens between two beats, where a timetable that restarts can be told from one that does not.
  const closeAt = beatAt + 2.5 * BEAT_MS;
  const openAt = closeAt + closedForMs;
  return {
    specs: schedules.flatMap((schedule) => copyOf(schedule, beatAt)),
    startAt: beatAt - 2 * SECOND,
    closeAt,
    openAt,
    endAt: openAt + 5.8 * BEAT_MS,
    stepMs: BEAT_MS,
    time: toSecond,
  };
}

function copyOf(schedule: Schedule, startAt: number): Spec[] {
  const { id, cron, every, nextAt, count, timeZone, misfire, misfireThreshold, expireAfter } = schedule;
  if (nextAt === null) return [];
  const timing = cron !== undefined ? { cron } : every !== undefined ? { every, startAt } : { at: nextAt };
  // The live scheduler has accepted this instruction with this timing, which the types cannot know.
  return [{ id, job: 'work', ...timing, count, timeZone, misfire, misfireThreshold, expireAfter } as Spec];
}
