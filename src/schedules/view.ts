import type { Schedule, ScheduleState } from '../api/scheduler.js';
import { isObject } from '../input/fields.js';
import { copyJson } from '../input/json.js';
import { NEVER, orNull } from '../units.js';
import { ENDLESS, type Plan } from './plan.js';
import { hasEnded, isClaimed, type ScheduleRecord } from './record.js';

export function stateOf(record: ScheduleRecord): ScheduleState {
  if (hasEnded(record)) return record.failed ? 'failed' : 'finished';
  return record.pausedAt === null ? 'active' : 'paused';
}

/** A record as users see it. It shares no object with the store. */
export function viewOf(record: ScheduleRecord, { timing }: Plan, blockedBy: string[]): Schedule {
  let retryAt = NEVER;
  for (const run of record.runs) if (run.attempt > 0 && !run.claim) retryAt = Math.min(retryAt, run.readyAt);

  const { spec } = record;
  const view: Record<string, unknown> = {
    id: record.id,
    state: stateOf(record),
    nextAt: record.nextAt,
    running: record.runs.some(isClaimed),
    retryAt: orNull(retryAt),
    blockedBy,
    lastRun: copyJson(record.lastRun),
  };
  for (const field in spec) view[field] = copyJson(spec[field]);
  if (spec.data !== undefined) view.data = dataOf(record);
  if (timing.startWall !== null) view[timing.isOnce ? 'at' : 'startAt'] = timing.startAt;
  if (timing.endAt < NEVER) view.endAt = timing.endAt;
  if (isObject(spec.retry) && spec.retry.attempts === ENDLESS) view.retry = { ...spec.retry, attempts: Infinity };
  return view as unknown as Schedule;
}

export function dataOf({ spec }: ScheduleRecord): unknown {
  return spec.data === undefined ? undefined : JSON.parse(spec.data as string);
}
