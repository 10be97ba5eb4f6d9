import { refuse } from '../errors.js';
import { judge } from '../misfire/apply.js';
import { readInstruction } from '../misfire/instructions.js';
import { timetable } from '../timing/timetable.js';
import { movedTo, timingOf } from './cursor.js';
import { type Change, dropped } from './declare.js';
import type { Plan } from './plan.js';
import { hasEnded, type ScheduleRecord } from './record.js';

/** Every open run is in its schedule's record, which has to stay small enough to rewrite. */
const MAX_OPEN_RUNS = 1000;

export function pause(record: ScheduleRecord, now: number): Change | null {
  return record.pausedAt !== null || hasEnded(record) ? null : { record: { ...record, pausedAt: now }, report: null };
}

export function resume(paused: ScheduleRecord, plan: Plan, misfire: string | undefined, now: number): Change | null {
  const { pausedAt, nextAt } = paused;
  if (pausedAt === null || hasEnded(paused)) return null;
  if (misfire !== undefined) readInstruction(misfire, plan.timing);
  const record = { ...paused, pausedAt: null };
  if (nextAt === null || nextAt > now) return { record, report: null };
  if (plan.timing.isOnce) return { record: { ...record, resumed: { misfire: null } }, report: null };
  if (misfire !== undefined) return { record: { ...record, behind: false, resumed: { misfire } }, report: null };

  // What was missed before the pause is left to the schedule's own instruction: only the pause itself is skipped.
  const wasMissed = pausedAt - nextAt - record.jitterMs >= (plan.thresholdMs ?? plan.defaultThresholdMs);
  if (wasMissed || (plan.instruction.runsNow === 'each' && (record.behind || nextAt < pausedAt))) {
    const inPause = movedTo(record, plan, timetable(timingOf(record, plan), record)(pausedAt), record.used, now);
    const report = dropped(inPause, plan, now);
    return { record: report ? { ...record, holes: [...record.holes, [pausedAt + 1, now]] } : record, report };
  }

  const skipped = judge(record, plan, readInstruction('skip', plan.timing), now);
  // An occurrence that is barely late is not missed. It is left for the next pass to run.
  return skipped.run ? { record, report: null } : skipped;
}

export function addManualRun(record: ScheduleRecord, id: string, scheduledAt: number, now: number): ScheduleRecord {
  if (record.runs.length >= MAX_OPEN_RUNS) refuse('id', record.id, 'has 1,000 runs waiting. Let some finish first.');
  const run = {
    id,
    scheduledAt,
    missed: null,
    manual: true,
    readyAt: now,
    attempt: 0,
    failures: 0,
    deaths: 0,
    claim: null,
  };
  return { ...record, runs: [...record.runs, run] };
}
