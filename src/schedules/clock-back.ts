import type { Span } from '../clock/gap-detector.js';
import { GRACE_MS } from '../runs/lease.js';
import { firstAnchor, firstOccurrence, stalls, timetable } from '../timing/timetable.js';
import { HOUR, MINUTE, NEVER } from '../units.js';
import { movedTo } from './cursor.js';
import type { Plan } from './plan.js';
import { NONE, type OpenRun, type ScheduleRecord } from './record.js';

/** From this size on a step is the correction of a wrong clock, and what ran by that clock may run again. */
const CORRECTION_MS = 3 * HOUR;

export interface StepBack {
  readonly ms: number;
  /** The clock had leapt ahead, and what was planned before the leap is still right. */
  readonly undoesLeap: boolean;
}

/** A step undoes `gap` if it lands inside it, and is neither longer than the gap nor a small part of it. */
export function stepOf(ms: number, gap: Span | null, now: number): StepBack {
  if (!gap || now < gap.from - MINUTE || now >= gap.to) return { ms, undoesLeap: false };
  const gapMs = gap.to - gap.from;
  return { ms, undoesLeap: ms <= gapMs + MINUTE && ms >= Math.min(gapMs / 2, CORRECTION_MS) };
}

/** Adjusts a schedule to a clock that has gone back to `now`. */
export function stepBack(stored: ScheduleRecord, plan: Plan, step: StepBack, now: number): ScheduleRecord {
  const record = shiftWaits(stored, step.ms, now);
  const { timing } = plan;
  const { rhythm, startAt } = timing;
  const nextAt = record.nextAt ?? NEVER;
  const isCorrection = step.ms >= CORRECTION_MS;
  const moveTo = (from: ScheduleRecord, at: number): ScheduleRecord => movedTo(from, plan, at, record.used, now);
  const shifted = { ...record, anchorAt: record.anchorAt - step.ms };

  if (rhythm.kind === 'at' || nextAt <= now) return record;
  if (rhythm.kind === 'after') {
    const isRight = nextAt === NEVER || (step.undoesLeap && stored.declaredAt <= now);
    return isRight ? record : { ...shifted, nextAt: Math.min(nextAt - step.ms, now + rhythm.delayMs) };
  }

  const isBeforeStart = startAt !== null && startAt > now;
  if (isBeforeStart) {
    const anchored = { ...record, ...firstAnchor(timing, now), holes: NONE };
    const firstAt = firstOccurrence(timing, anchored);
    if (isCorrection || nextAt === firstAt) return moveTo(anchored, firstAt);
  }
  if (rhythm.kind === 'elapsed' && plan.instruction.runsNow !== 'each' && nextAt < NEVER) {
    if (step.undoesLeap && nextAt - now <= rhythm.everyMs) return record;
    const keepsTimes = (step.undoesLeap && record.anchorAt <= now) || stalls(timing, shifted, record, now);
    if (keepsTimes) return moveTo(record, timetable(timing, record)(now));
    return moveTo(shifted, timetable(timing, shifted)(Math.min(nextAt - step.ms - 1, now)));
  }
  return isCorrection ? moveTo({ ...record, holes: NONE }, timetable(timing, record)(now - 1)) : record;
}

/** Retries, leases and jitter are lengths of time, so they move with the clock. */
function shiftWaits(record: ScheduleRecord, ms: number, now: number): ScheduleRecord {
  // A lease may have been taken after the step, by an instance that did not see it. Its owner gets time to renew it.
  const shiftLease = (until: number): number => Math.max(until - ms, Math.min(until, now + GRACE_MS));
  const shift = (run: OpenRun): OpenRun => ({
    ...run,
    readyAt: run.readyAt - ms,
    claim: run.claim && { ...run.claim, leaseUntil: shiftLease(run.claim.leaseUntil) },
  });
  const { runs, heldUntil, pausedAt, declaredAt } = record;
  if (runs.length === 0 && heldUntil === null && Math.max(declaredAt, pausedAt ?? 0) <= now) return record;
  return {
    ...record,
    declaredAt: Math.min(declaredAt, now),
    pausedAt: pausedAt === null ? null : Math.min(pausedAt, now),
    heldUntil: heldUntil === null || (record.nextAt ?? NEVER) > now ? null : heldUntil - ms,
    runs: runs.map(shift),
  };
}
