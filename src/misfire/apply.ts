import type { InstructionName } from '../api/events.js';
import type { Missed } from '../api/job.js';
import { movedTo, timingOf } from '../schedules/cursor.js';
import type { Plan } from '../schedules/plan.js';
import type { Draft, ScheduleRecord } from '../schedules/record.js';
import { span } from '../timing/span.js';
import { anchorAt, stalls, timetable } from '../timing/timetable.js';
import { NEVER } from '../units.js';
import type { InstructionRow } from './instructions.js';

export interface Report {
  readonly instruction: InstructionName;
  readonly missed: Missed;
}

export interface Judgement {
  readonly record: Draft;
  /** The run to begin now. */
  readonly run: { readonly scheduledAt: number; readonly missed: Missed | null } | null;
  readonly report: Report | null;
}

/** Decides what becomes of a schedule's next occurrence, which is due: it runs, expires, or misfires. */
export function judge(record: ScheduleRecord, plan: Plan, row: InstructionRow, now: number): Judgement {
  const timing = timingOf(record, plan);
  const next = timetable(timing, record);
  const left = timing.count - record.used;
  const firstAt = record.nextAt ?? NEVER;
  const judgedAt = now - record.jitterMs;

  const expiredUntil = judgedAt - plan.expireAfterMs;
  const dueAt = firstAt > expiredUntil ? firstAt : next(expiredUntil);
  const followingAt = dueAt > now || left <= 1 ? NEVER : next(dueAt);
  const thresholdMs = plan.thresholdMs ?? Math.min(plan.defaultThresholdMs, followingAt - dueAt);
  const isLate = dueAt <= now && judgedAt - dueAt >= thresholdMs;
  // A backlog is reported once, when it is found, and then worked off like any due occurrence.
  const isMissed = isLate && !(row.runsNow === 'each' && record.behind);
  const mayStandIn = row.runsNow === 'one' && now <= timing.endAt;

  if (isMissed && plan.jitterMs > 0 && record.heldUntil === null && (mayStandIn || row.runsNow === 'each')) {
    const heldUntil = Math.min(now + record.jitterMs, mayStandIn ? timing.endAt : NEVER);
    return { record: { ...record, heldUntil }, run: null, report: null };
  }

  const charges = row.missedCount && row.runsNow !== 'each' && left < Infinity;
  const missed = isMissed ? span(timing, next, dueAt, now, left, charges) : null;
  const lost = dueAt > firstAt ? joined(span(timing, next, firstAt, expiredUntil, Infinity, false), missed) : missed;
  const report = lost && { instruction: row.names[0], missed: { ...lost } };

  if (dueAt > now) return { record: movedTo(record, plan, dueAt, record.used, now), run: null, report };
  if (!missed || row.runsNow === 'each') {
    const moved = movedTo(record, plan, followingAt, record.used + 1, now, isLate || record.behind);
    return { record: moved, run: { scheduledAt: dueAt, missed: null }, report };
  }

  const used = record.used + (row.missedCount ? missed.count : Number(mayStandIn));
  const anchor = row.afterwards === 'from-now' && !timing.isOnce && anchorAt(timing, now);
  const restarted = anchor && !stalls(timing, anchor, record, now) ? { ...record, ...anchor } : record;
  return {
    record: movedTo(restarted, plan, timetable(timing, restarted)(now), used, now),
    run: mayStandIn ? { scheduledAt: now, missed } : null,
    report,
  };
}

function joined(earlier: Missed, later: Missed | null): Missed {
  return later ? { count: earlier.count + later.count, firstAt: earlier.firstAt, lastAt: later.lastAt } : earlier;
}
