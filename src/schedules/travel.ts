import { firstAnchor, firstOccurrence, stalls, timetable } from '../timing/timetable.js';
import { namesLocalTimes } from '../timing/timing.js';
import { NEVER } from '../units.js';
import { movedTo, timingOf } from './cursor.js';
import type { Plan } from './plan.js';
import type { ScheduleRecord } from './record.js';

/** Moves a schedule that follows the device from the zone of `before` to that of `plan`. */
export function travel(record: ScheduleRecord, before: Plan, plan: Plan, now: number): ScheduleRecord {
  const { nextAt } = record;
  const timing = timingOf(record, plan);
  const moveTo = (from: ScheduleRecord, at: number): ScheduleRecord =>
    at === (nextAt ?? NEVER) && from === record ? record : movedTo(from, plan, at, record.used, now, record.behind);
  // Exclusions that left it nothing in one zone may leave it something in another.
  if (nextAt === null)
    return timing.isOnce || timing.exclusions.length === 0 ? record : moveTo(record, timetable(timing, record)(now));

  const isCalendar = timing.rhythm.kind === 'calendar';
  const isUnstarted = record.anchorAt === before.timing.startAt && nextAt === firstOccurrence(before.timing, record);
  const isAtStart = isUnstarted && nextAt === record.anchorAt;
  if ((isUnstarted && timing.startWall !== null) || (isAtStart && isCalendar)) {
    const anchored = { ...record, ...firstAnchor(timing, now) };
    return moveTo(anchored, firstOccurrence(timing, anchored));
  }
  if (timing.isOnce) return record;

  // The same wall time in the new zone is the same occurrence, so none is repeated and none is lost.
  const sameWallAt = timing.zone.toInstant(before.timing.zone.toWall(nextAt - 1));
  const local = { ...record, anchorAt: sameWallAt + 1 };
  if (timing.rhythm.kind === 'elapsed' && stalls(timing, record, local, now))
    return moveTo(local, timetable(timing, local)(sameWallAt));
  if (isAtStart) return record;

  // After a small step back of the clock, the cursor is ahead of occurrences that have run.
  const isAhead = timetable(timingOf(record, before), record)(now) < nextAt;
  const after = namesLocalTimes(timing) ? sameWallAt : isAhead ? nextAt - 1 : Math.min(now, nextAt - 1);
  const anchored = isCalendar ? { ...record, anchorAt: timing.zone.toInstant(record.anchorWall) } : record;
  const beforeStart = isUnstarted && timing.startAt !== null ? timing.startAt - 1 : after;
  return moveTo(anchored, timetable(timing, anchored)(Math.max(after, beforeStart)));
}
