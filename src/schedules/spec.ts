import { refuse } from '../errors.js';
import { type Fields, isObject, readChoice, readName, readObject } from '../input/fields.js';
import { copyJson, readData } from '../input/json.js';
import { readMoment } from '../input/time.js';
import { TIMING_FIELDS } from '../timing/timing.js';
import type { Zone } from '../timing/zone.js';
import { MINUTE } from '../units.js';
import { ENDLESS, type Limits, type Plan, readPlan } from './plan.js';

export const SPEC_FIELDS: readonly string[] = [
  'id',
  'job',
  ...TIMING_FIELDS,
  'data',
  'misfire',
  'misfireThreshold',
  'expireAfter',
  'retry',
  'timeout',
  'recover',
  'overlap',
  'requires',
  'priority',
  'jitter',
  'group',
  'ifExists',
];

/** A spec that has been checked and copied, so that its caller can no longer change it. */
export interface Declaration {
  readonly id: string | undefined;
  readonly ifExists: 'keep' | 'replace' | undefined;
  /** Ready to store. */
  readonly spec: Fields;
  readonly plan: Plan;
}

export function readDeclaration(input: unknown, limits: Limits, deviceZone: Zone): Declaration {
  const given = readObject('spec', input, SPEC_FIELDS);
  const spec = withoutBlanks(given);
  if (given.data !== undefined) spec.data = readData(given.data);
  const plan = readPlan(spec, limits, deviceZone);
  if (plan.timeoutMs > limits.maxTimeoutMs) {
    refuse('timeout', spec.timeout, `is too long here. Give at most ${limits.maxTimeoutMs / MINUTE} minutes.`);
  }
  // What is stored must read as well as what was given, or it would later pass for damaged.
  if (detach(spec)) readPlan(spec, limits, deviceZone);
  return {
    id: given.id === undefined ? undefined : readName('id', given.id),
    ifExists: given.ifExists === undefined ? undefined : readChoice('ifExists', given.ifExists, ['keep', 'replace']),
    spec,
    plan,
  };
}

/** A copy of the fields that are stored. Forms and JSON say "not given" with `null`. */
export function withoutBlanks(given: Fields): Record<string, unknown> {
  const spec: Record<string, unknown> = {};
  for (const field in given) {
    const value = given[field];
    if (value !== undefined && value !== null && field !== 'id' && field !== 'ifExists') spec[field] = value;
  }
  return spec;
}

/**
 * Makes a valid spec plain JSON, and returns whether it had objects to copy. A local time stays text, as it means
 * another instant in another zone.
 */
function detach(spec: Record<string, unknown>): boolean {
  let hadObjects = false;
  if (spec.count === Infinity) delete spec.count;
  for (const field in spec) {
    const value = spec[field];
    if (field === 'at' || field === 'startAt' || field === 'endAt') {
      const moment = readMoment(field, value);
      if (typeof moment === 'number') spec[field] = moment;
    } else if (typeof value === 'object') {
      spec[field] = copyJson(value);
      hadObjects = true;
    }
  }
  if (isObject(spec.retry) && spec.retry.attempts === Infinity) spec.retry = { ...spec.retry, attempts: ENDLESS };
  return hadObjects;
}
