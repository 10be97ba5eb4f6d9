import { refuse } from '../errors.js';
import { readDuration } from '../input/duration.js';
import { type Fields, readChoice, readCount, readList, readName, readObject } from '../input/fields.js';
import { type InstructionRow, readInstruction } from '../misfire/instructions.js';
import { type CanonicalTiming, readTiming } from '../timing/timing.js';
import type { Zone } from '../timing/zone.js';
import { HOUR, MINUTE, NEVER, SECOND } from '../units.js';
import { NONE } from './record.js';

/** What the scheduler and its runtime add to a spec. */
export interface Limits {
  /** The scheduler's own `misfireThreshold`. */
  readonly thresholdMs: number | undefined;
  readonly defaultThresholdMs: number;
  readonly maxTimeoutMs: number;
}

export interface RetryPlan {
  readonly attempts: number;
  readonly delayMs: number;
  readonly maxDelayMs: number;
}

/** A spec with its spelling resolved and its defaults filled in. It is worked out on use and never stored. */
export interface Plan {
  readonly job: string;
  readonly timing: CanonicalTiming;
  readonly instruction: InstructionRow;
  readonly thresholdMs: number | undefined;
  readonly defaultThresholdMs: number;
  readonly expireAfterMs: number;
  readonly retry: RetryPlan;
  readonly timeoutMs: number;
  readonly recover: boolean;
  readonly overlaps: boolean;
  readonly requires: readonly string[];
  readonly priority: number;
  readonly jitterMs: number;
  readonly group: string | null;
}

/** `retry.attempts: Infinity` in a stored spec, since JSON has no such number. */
export const ENDLESS = 'Infinity';

const RETRY: RetryPlan = { attempts: 3, delayMs: 10 * SECOND, maxDelayMs: HOUR };
const RETRY_FOR_EVER: RetryPlan = { ...RETRY, attempts: Infinity };

export function readPlan(spec: Fields, limits: Limits, deviceZone: Zone): Plan {
  const {
    misfireThreshold,
    expireAfter,
    retry,
    timeout,
    overlap,
    requires,
    jitter,
    group,
    recover = true,
    priority = 0,
  } = spec;
  const timing = readTiming(spec, deviceZone);
  const instruction = readInstruction(spec.misfire, timing);
  const usualRetry = instruction.runsNow === 'each' ? RETRY_FOR_EVER : RETRY;
  if (typeof recover !== 'boolean') refuse('recover', recover, 'is not allowed. Give true or false.');
  if (!Number.isFinite(priority)) refuse('priority', priority, 'is not allowed. Give a finite number.');
  return {
    job: readName('job', spec.job),
    timing,
    instruction,
    thresholdMs: misfireThreshold === undefined ? limits.thresholdMs : readThreshold(misfireThreshold),
    defaultThresholdMs: limits.defaultThresholdMs,
    expireAfterMs: expireAfter === undefined ? NEVER : readDuration('expireAfter', expireAfter, 1),
    retry: retry === undefined ? usualRetry : readRetry(retry, usualRetry),
    timeoutMs: timeout === undefined ? 10 * MINUTE : readDuration('timeout', timeout, 1),
    recover,
    overlaps: overlap !== undefined && readChoice('overlap', overlap, ['wait', 'allow']) === 'allow',
    requires: requires === undefined ? NONE : readList('requires', requires, readName),
    priority: priority as number,
    jitterMs: jitter === undefined ? 0 : readDuration('jitter', jitter),
    group: group === undefined ? null : readName('group', group),
  };
}

/** Zero would make a punctual run a misfire. */
export function readThreshold(value: unknown): number {
  return readDuration('misfireThreshold', value, 1);
}

function readRetry(value: unknown, usual: RetryPlan): RetryPlan {
  const {
    attempts = usual.attempts,
    delay = usual.delayMs,
    maxDelay,
  } = readObject('retry', value, ['attempts', 'delay', 'maxDelay']);
  const delayMs = readDuration('retry.delay', delay);
  return {
    attempts: attempts === ENDLESS ? Infinity : readCount('retry.attempts', attempts, 1),
    delayMs,
    maxDelayMs: maxDelay === undefined ? Math.max(delayMs, usual.maxDelayMs) : readDuration('retry.maxDelay', maxDelay),
  };
}
