import type { AttemptEntry } from '../api/events.js';
import type { Missed } from '../api/job.js';
import { type Fields, isObject } from '../input/fields.js';
import type { Row } from '../store/store.js';
import type { Anchor } from '../timing/timetable.js';

/** An instance's right to one attempt. The run's id and its attempt number are the token. */
export interface Claim {
  readonly owner: string;
  readonly startedAt: number;
  readonly leaseUntil: number;
  /** How often the lease was extended for an owner that may only have slept. */
  readonly reprieves: number;
}

/** A run that has begun and not ended: claimed, or waiting for an attempt. */
export interface OpenRun {
  readonly id: string;
  readonly scheduledAt: number;
  readonly missed: Missed | null;
  /** From `runNow`: outside the timetable. */
  readonly manual: boolean;
  readonly readyAt: number;
  /** Attempts started, those of them that failed, and those that died with their host. */
  readonly attempt: number;
  readonly failures: number;
  readonly deaths: number;
  readonly claim: Claim | null;
}

export type ClaimedRun = OpenRun & { readonly claim: Claim };

/** All that is stored of one schedule. Never changed once stored: a store may hand out its own objects. */
export interface ScheduleRecord extends Row, Anchor {
  /** As declared, without `id` and `ifExists`, and with `data` as JSON text. */
  readonly spec: Fields;
  readonly generated: boolean;
  /** When this timing was declared. */
  readonly declaredAt: number;
  /** The cursor: the first occurrence that has neither begun nor been dropped. */
  readonly nextAt: number | null;
  /** How much of `count` is used up. */
  readonly used: number;
  /** The delay drawn for the occurrence at the cursor. */
  readonly jitterMs: number;
  /** When a catch-up that jitter delays may start. */
  readonly heldUntil: number | null;
  /** The cursor is inside a `run-all` backlog that has been reported. */
  readonly behind: boolean;
  readonly pausedAt: number | null;
  /** Set by `resume` until the cursor has caught up, with the instruction that it was given. */
  readonly resumed: { readonly misfire: string | null } | null;
  /** Pauses that the cursor has yet to reach, and will step over. */
  readonly holes: readonly (readonly [from: number, to: number])[];
  readonly failed: boolean;
  readonly runs: readonly OpenRun[];
  readonly lastRun: AttemptEntry | null;
}

/** A copy of a record that is not in a store yet, and so may be edited. */
export type Draft = { -readonly [Field in keyof ScheduleRecord]: ScheduleRecord[Field] };

/** Every run makes some. Spelled out, they all have one shape, which engines copy and read faster than a spread's. */
export function draftOf(record: ScheduleRecord): Draft {
  return {
    id: record.id,
    group: record.group,
    lane: record.lane,
    place: record.place,
    turn: record.turn,
    spec: record.spec,
    generated: record.generated,
    declaredAt: record.declaredAt,
    anchorAt: record.anchorAt,
    anchorWall: record.anchorWall,
    nextAt: record.nextAt,
    used: record.used,
    jitterMs: record.jitterMs,
    heldUntil: record.heldUntil,
    behind: record.behind,
    pausedAt: record.pausedAt,
    resumed: record.resumed,
    holes: record.holes,
    failed: record.failed,
    runs: record.runs,
    lastRun: record.lastRun,
  };
}

/** Shared by every record that has no runs or holes. */
export const NONE: readonly never[] = [];

/** Whether the timetable is over and its last run with it. */
export function hasEnded(record: ScheduleRecord): boolean {
  return record.nextAt === null && record.runs.every((run) => run.manual);
}

export function isClaimed(run: OpenRun): run is ClaimedRun {
  return run.claim !== null;
}

/** `record` with `run` exchanged for `changed`, or dropped. */
export function withRun(record: ScheduleRecord, run: OpenRun, changed: OpenRun | null): readonly OpenRun[] {
  if (changed) return record.runs.map((other) => (other === run ? changed : other));
  return record.runs.length === 1 ? NONE : record.runs.filter((other) => other !== run);
}

const isNumber = Number.isFinite;
const isNumberOrNull = (value: unknown): boolean => value === null || isNumber(value);

/** Checks the shape of what a store returned. Reading the spec checks the rest. */
export function isRecord(row: Row): row is ScheduleRecord {
  const record = row as ScheduleRecord;
  return (
    isObject(record.spec) &&
    (record.lane === null || typeof record.lane === 'string') &&
    isNumber(record.place) &&
    isNumber(record.turn) &&
    isNumber(record.declaredAt) &&
    isNumber(record.anchorAt) &&
    isNumber(record.anchorWall) &&
    isNumber(record.used) &&
    isNumber(record.jitterMs) &&
    isNumberOrNull(record.nextAt) &&
    isNumberOrNull(record.heldUntil) &&
    isNumberOrNull(record.pausedAt) &&
    typeof record.resumed === 'object' &&
    record.holes.every((hole) => isNumber(hole[0]) && isNumber(hole[1])) &&
    record.runs.every(isOpenRun)
  );
}

function isOpenRun({ id, scheduledAt, readyAt, attempt, failures, deaths, claim }: OpenRun): boolean {
  return (
    typeof id === 'string' &&
    isNumber(scheduledAt) &&
    isNumber(readyAt) &&
    isNumber(attempt + failures + deaths) &&
    (claim === null || (typeof claim.owner === 'string' && isNumber(claim.leaseUntil + claim.reprieves)))
  );
}
