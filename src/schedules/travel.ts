import { firstAnchor, firstOccurrence, timetable } from '../timing/timetable.js';
import { namesLocalTimes } from '../timing/timing.js';
import { movedTo, timingOf } from './cursor.js';
import type { Plan } from './plan.js';
import type { ScheduleRecord } from './record.js';

/** Moves a schedule that follows the device from the zone of `before` to that of `plan`. */
export function travel(record: ScheduleRecord, before: Plan, plan: Plan, now: number): ScheduleRecord {
  const { nextAt } = record;
  const timing = timingOf(record, plan);
  if (nextAt === null || !timing.followsDevice) return record;
  const moveTo = (from: ScheduleRecord, at: number): ScheduleRecord =>
    at === nextAt && from === record ? record : movedTo(from, plan, at, record.used, now, record.behind);

  const isUnstarted = record.anchorAt === before.timing.startAt && nextAt === firstOccurrence(before.timing, record);
  if (timing.startWall !== null && isUnstarted) {
    const anchored = { ...record, ...firstAnchor(timing, now) };
    return moveTo(anchored, firstOccurrence(timing, anchored));
  }
  if (timing.isOnce || (isUnstarted && nextAt === record.anchorAt)) return record;

  // The same wall time in the new zone is the same occurrence, so none is repeated and none is lost.
  const sameWallAt = timing.zone.toInstant(before.timing.zone.toWall(nextAt - 1));
  const after = namesLocalTimes(timing) ? sameWallAt : Math.min(now, nextAt - 1);
  const isCalendar = timing.rhythm.kind === 'calendar';
  const anchored = isCalendar ? { ...record, anchorAt: timing.zone.toInstant(record.anchorWall) } : record;
  const beforeStart = isUnstarted && timing.startAt !== null ? timing.startAt - 1 : after;
  return moveTo(anchored, timetable(timing, anchored)(Math.max(after, beforeStart)));
}
