import { judge, type Report } from '../misfire/apply.js';
import { readInstruction } from '../misfire/instructions.js';
import type { Plan } from '../schedules/plan.js';
import {
  type Claim,
  type ClaimedRun,
  hasEnded,
  isClaimed,
  type OpenRun,
  type ScheduleRecord,
  withRun,
} from '../schedules/record.js';
import { NEVER } from '../units.js';
import { LEASE_MS } from './lease.js';

/** With `overlap: 'allow'`, later occurrences pass this many waiting retries and no more. */
const MAX_WAITING_RUNS = 100;
const DEATHS_BEFORE_ALONE = 2;

export interface Claimant {
  readonly owner: string;
  readonly newRunId: () => string;
}

export interface Step {
  readonly record: ScheduleRecord;
  readonly claimed: ClaimedRun | null;
  readonly report: Report | null;
}

/** When the schedule next wants a slot, or `NEVER` if it waits for something other than time. */
export function readyAt(record: ScheduleRecord, plan: Plan): number {
  if (record.runs.length === 0) return occurrenceReadyAt(record, plan);
  if (!plan.overlaps && record.runs.some(isClaimed)) return NEVER;
  return Math.min(firstWaitingRun(record)?.readyAt ?? NEVER, occurrenceReadyAt(record, plan));
}

function occurrenceReadyAt({ nextAt, pausedAt, runs, heldUntil, jitterMs }: ScheduleRecord, plan: Plan): number {
  if (nextAt === null || pausedAt !== null) return NEVER;
  if (runs.length > 0) {
    const waiting = runs.filter((run) => !run.manual && !run.claim).length;
    if (waiting >= (plan.overlaps ? MAX_WAITING_RUNS : 1)) return NEVER;
  }
  return heldUntil ?? nextAt + jitterMs;
}

function firstWaitingRun(record: ScheduleRecord): OpenRun | undefined {
  // A schedule that has ended cannot be resumed, so its pause holds nothing.
  const isPaused = record.pausedAt !== null && !hasEnded(record);
  let first: OpenRun | undefined;
  for (const run of record.runs) {
    const isHeld = isPaused && !(run.manual && run.attempt === 0);
    if (!run.claim && !isHeld && run.readyAt < (first?.readyAt ?? NEVER)) first = run;
  }
  return first;
}

/** The open run that `advance` would take, rather than an occurrence. */
function dueRun(record: ScheduleRecord, plan: Plan): OpenRun | undefined {
  const run = firstWaitingRun(record);
  return run && run.readyAt <= occurrenceReadyAt(record, plan) ? run : undefined;
}

/** A run that keeps dying may be what kills its host. Alone, it takes no neighbour along, and the guilt is clear. */
export function mustRunAlone(run: OpenRun): boolean {
  return run.deaths >= DEATHS_BEFORE_ALONE;
}

export function nextMustRunAlone(record: ScheduleRecord, plan: Plan): boolean {
  const run = dueRun(record, plan);
  return run !== undefined && mustRunAlone(run);
}

/** Takes one step on a schedule that is ready: claims a run, or deals with what came too late. */
export function advance(record: ScheduleRecord, plan: Plan, claimant: Claimant, now: number): Step {
  const claim = { owner: claimant.owner, startedAt: now, leaseUntil: now + LEASE_MS, reprieves: 0 };
  const waiting = dueRun(record, plan);
  if (waiting) return reclaim(record, plan, waiting, claim);

  const misfire = record.resumed?.misfire;
  const row = misfire ? readInstruction(misfire, plan.timing) : plan.instruction;
  const { record: judged, run, report } = judge(record, plan, row, now);
  if (!run) return { record: judged, claimed: null, report };
  const { scheduledAt, missed } = run;
  const id = claimant.newRunId();
  const claimed = {
    id,
    scheduledAt,
    missed,
    manual: false,
    readyAt: readyAt(record, plan),
    attempt: 1,
    failures: 0,
    deaths: 0,
    claim,
  };
  judged.runs = judged.runs.length === 0 ? [claimed] : [...judged.runs, claimed];
  return { record: judged, claimed, report };
}

function reclaim(record: ScheduleRecord, plan: Plan, run: OpenRun, claim: Claim): Step {
  const { scheduledAt } = run;
  if (!run.manual && claim.startedAt - scheduledAt >= plan.expireAfterMs) {
    const report = {
      instruction: plan.instruction.names[0],
      missed: { count: 1, firstAt: scheduledAt, lastAt: scheduledAt },
    };
    return { record: { ...record, runs: withRun(record, run, null) }, claimed: null, report };
  }
  const claimed = { ...run, attempt: run.attempt + 1, claim };
  return { record: { ...record, runs: withRun(record, run, claimed) }, claimed, report: null };
}
