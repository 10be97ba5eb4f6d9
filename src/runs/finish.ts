import type { AttemptEntry, AttemptStart, Outcome } from '../api/events.js';
import { fieldOf, messageOf, SchedulerError } from '../errors.js';
import type { Plan } from '../schedules/plan.js';
import { type ClaimedRun, draftOf, type OpenRun, type ScheduleRecord, withRun } from '../schedules/record.js';
import { LAST_INSTANT } from '../units.js';

const MAX_DEATHS = 5;
const MAX_STORED_MESSAGE = 500;

/** How an attempt ended. */
export interface Ending {
  readonly outcome: Outcome;
  /** The job's result, or the error. */
  readonly value: unknown;
  /** Its host went away without notice, perhaps because of it. */
  readonly died: boolean;
}

export function success(value: unknown): Ending {
  return { outcome: 'succeeded', value, died: false };
}

export function interruption(why: string, died: boolean): Ending {
  return {
    outcome: 'interrupted',
    value: new SchedulerError('interrupted', `The attempt was interrupted: ${why}.`),
    died,
  };
}

export interface Finished {
  readonly record: ScheduleRecord;
  readonly entry: AttemptEntry;
  /** The run is over without having succeeded. */
  readonly gaveUp: boolean;
}

export function finish(record: ScheduleRecord, plan: Plan, run: ClaimedRun, ending: Ending, now: number): Finished {
  const succeeded = ending.outcome === 'succeeded';
  const again = succeeded ? null : nextAttempt(plan, run, ending, now);
  const gaveUp = !succeeded && !again;
  const entry = entryOf(record.id, plan.job, run, ending, now, again && Math.max(again.readyAt, now));
  // After `ifExists: 'replace'` a one-off has a newer run to come, and this one does not speak for it.
  const decides = plan.timing.isOnce && record.nextAt === null && (succeeded || (gaveUp && !run.manual));
  const draft = draftOf(record);
  draft.runs = withRun(record, run, again);
  draft.lastRun = entry;
  if (decides) draft.failed = gaveUp;
  return { record: draft, entry, gaveUp };
}

function nextAttempt(
  { recover, retry }: Plan,
  run: OpenRun,
  { outcome, value, died }: Ending,
  now: number,
): OpenRun | null {
  if (!recover) return null;
  if (outcome === 'interrupted') {
    const deaths = run.deaths + Number(died);
    return deaths < MAX_DEATHS ? { ...run, deaths, claim: null } : null;
  }
  const retryAfterMs = fieldOf(value, 'retryAfterMs');
  const failures = run.failures + 1;
  if (fieldOf(value, 'retryable') === false || failures >= retry.attempts) return null;
  const backoffMs = Math.min(retry.maxDelayMs, retry.delayMs * 2 ** Math.min(run.failures, 60));
  const delayMs =
    typeof retryAfterMs === 'number' && retryAfterMs >= 0 && retryAfterMs < Infinity ? retryAfterMs : backoffMs;
  // At least a millisecond, so that a retry never belongs to the pass that failed.
  return { ...run, failures, claim: null, readyAt: Math.min(LAST_INSTANT, now + Math.max(1, Math.ceil(delayMs))) };
}

/** Takes back a claim whose job was never started, so that it costs no attempt. */
export function release(record: ScheduleRecord, run: OpenRun): ScheduleRecord {
  return { ...record, runs: withRun(record, run, { ...run, attempt: run.attempt - 1, claim: null }) };
}

export function startOf(
  scheduleId: string,
  job: string,
  { id, scheduledAt, attempt, missed, claim }: ClaimedRun,
): AttemptStart {
  return { id, scheduleId, job, scheduledAt, startedAt: claim.startedAt, attempt, missed: missed && { ...missed } };
}

export function entryOf(
  scheduleId: string,
  job: string,
  run: ClaimedRun,
  ending: Ending,
  endedAt: number,
  retryAt: number | null,
): AttemptEntry {
  const { id, scheduledAt, attempt, missed, claim } = run;
  const { outcome, value } = ending;
  const error = outcome === 'succeeded' ? null : summaryOf(value);
  return {
    type: 'attempt',
    id,
    scheduleId,
    job,
    scheduledAt,
    startedAt: claim.startedAt,
    attempt,
    missed,
    endedAt,
    outcome,
    retryAt,
    error,
  };
}

function summaryOf(thrown: unknown): { name: string; message: string } {
  const name = fieldOf(thrown, 'name');
  return {
    name: typeof name === 'string' ? name.slice(0, MAX_STORED_MESSAGE) : 'Error',
    message: messageOf(thrown).slice(0, MAX_STORED_MESSAGE),
  };
}
