import type { Schedule, ScheduleSpec } from 'misfire';
import { SECOND } from '../format.js';
import { INSTRUCTIONS } from '../instructions.js';
import type { jobs } from './jobs.worker.js';

export type LiveSpec = ScheduleSpec<typeof jobs>;

export const BEAT_MS = 5 * SECOND;

/** The same schedule six times over, once under each instruction. */
export function standardLanes(): LiveSpec[] {
  return INSTRUCTIONS.map(({ name }) => ({
    id: name,
    job: 'work',
    every: BEAT_MS,
    misfire: name,
    // A night is thousands of occurrences, and `run-all` would work through every one.
    expireAfter: name === 'run-all' ? '1m' : undefined,
  }));
}

function rankOf({ id }: Schedule): number {
  const index = INSTRUCTIONS.findIndex(({ name }) => name === id);
  return index < 0 ? INSTRUCTIONS.length : index;
}

export function isStandard(schedule: Schedule): boolean {
  return rankOf(schedule) < INSTRUCTIONS.length;
}

/** The order of the instruction table, and then the visitor's own. */
export function inLaneOrder(schedules: readonly Schedule[]): Schedule[] {
  return schedules.toSorted((a, b) => rankOf(a) - rankOf(b));
}
