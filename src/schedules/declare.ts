import { sameJson } from '../input/json.js';
import type { Report } from '../misfire/apply.js';
import { span } from '../timing/span.js';
import { checkedFirst, firstAnchor, timetable } from '../timing/timetable.js';
import { sameTiming } from '../timing/timing.js';
import { NEVER, orNull } from '../units.js';
import { drawJitter, movedTo, timingOf } from './cursor.js';
import type { Plan } from './plan.js';
import { hasEnded, isClaimed, NONE, type ScheduleRecord } from './record.js';
import type { Declaration } from './spec.js';

/** A changed record, and the occurrences that the change dropped. */
export interface Change {
  readonly record: ScheduleRecord;
  readonly report: Report | null;
}

/** Refuses a timing that could never occur. Only now can that be told: it may depend on when the timing begins. */
export function createRecord(id: string, { id: givenId, spec, plan }: Declaration, now: number): ScheduleRecord {
  const anchor = firstAnchor(plan.timing, now);
  const nextAt = checkedFirst(spec, plan.timing, anchor);
  return {
    id,
    group: plan.group,
    lane: null,
    place: 0,
    turn: 0,
    spec,
    generated: givenId === undefined,
    declaredAt: now,
    anchorAt: anchor.anchorAt,
    anchorWall: anchor.anchorWall,
    nextAt: orNull(nextAt),
    used: 0,
    jitterMs: drawJitter(plan, nextAt, now),
    heldUntil: null,
    behind: false,
    pausedAt: null,
    resumed: null,
    holes: NONE,
    failed: false,
    runs: NONE,
    lastRun: null,
  };
}

/** Declares an id that exists. `null` if there is nothing to write. */
export function redeclare(old: ScheduleRecord, oldPlan: Plan, declaration: Declaration, now: number): Change | null {
  const { spec, plan, ifExists } = declaration;
  if (ifExists === 'keep') return null;
  const afresh = (): ScheduleRecord => ({
    ...createRecord(old.id, declaration, now),
    generated: old.generated,
    lastRun: old.lastRun,
  });
  if (ifExists === 'replace') {
    return { record: { ...afresh(), runs: old.runs.filter((run) => run.manual || isClaimed(run)) }, report: null };
  }

  const isSame = sameSpec(old.spec, spec);
  const isRepeatedDelay = plan.timing.rhythm.kind === 'after' && hasEnded(old);
  if (isSame && !isRepeatedDelay) return null;
  if (!isRepeatedDelay && (sameTiming(oldPlan.timing, plan.timing) || isSpentOneOff(old, oldPlan, plan))) {
    const jitter =
      oldPlan.jitterMs === plan.jitterMs
        ? {}
        : { jitterMs: drawJitter(plan, old.nextAt ?? NEVER, now), heldUntil: null };
    return { record: { ...old, ...jitter, spec, group: plan.group }, report: null };
  }

  const record = retimed(
    old,
    oldPlan,
    { ...afresh(), pausedAt: hasEnded(old) ? null : old.pausedAt, runs: old.runs },
    plan,
    now,
  );
  return { record, report: dropped(old, oldPlan, record.nextAt === now ? now - 1 : now) };
}

function sameSpec(a: ScheduleRecord['spec'], b: ScheduleRecord['spec']): boolean {
  if (a.data === b.data || typeof a.data !== 'string' || typeof b.data !== 'string') return sameJson(a, b);
  return sameJson({ ...a, data: JSON.parse(a.data) }, { ...b, data: JSON.parse(b.data) });
}

/** A one-off whose time has had its run is not run again because its zone or its end was edited. */
function isSpentOneOff(old: ScheduleRecord, { timing: before }: Plan, { timing: after }: Plan): boolean {
  return old.used > 0 && before.rhythm.kind === 'at' && after.rhythm.kind === 'at' && before.startAt === after.startAt;
}

/** A new timing holds from now: an early `startAt` places its occurrences, and does not bring back their past. */
function retimed(old: ScheduleRecord, oldPlan: Plan, fresh: ScheduleRecord, plan: Plan, now: number): ScheduleRecord {
  const { timing } = plan;
  if (timing.isOnce) return fresh;
  const ranJustNow = old.lastRun?.scheduledAt === now || old.runs.some((run) => run.scheduledAt === now);
  const isBareEvery =
    timing.startAt === null && (timing.rhythm.kind === 'elapsed' || timing.rhythm.kind === 'calendar');
  const after = Math.max(fresh.anchorAt - 1, ranJustNow && !isBareEvery ? now : now - 1);
  return movedTo(fresh, plan, timetable(timing, fresh)(after), oldPlan.timing.isOnce ? 0 : old.used, now);
}

/** The report for occurrences from the cursor up to `untilAt` that are given up. */
export function dropped(record: ScheduleRecord, plan: Plan, untilAt: number): Report | null {
  if (record.nextAt === null || record.nextAt > untilAt) return null;
  const timing = timingOf(record, plan);
  const missed = span(timing, timetable(timing, record), record.nextAt, untilAt, timing.count - record.used, false);
  return { instruction: 'skip', missed };
}
