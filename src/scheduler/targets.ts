import { refuse } from '../errors.js';
import { type Fields, readChoice, readName, readObject } from '../input/fields.js';
import type { Entry } from '../ledger/ledger.js';
import { stateOf } from '../schedules/view.js';

/** A filter, checked. */
export interface Selection {
  /** The store has an index for this one. */
  readonly group: string | null;
  /** Whether `matches` can say no. */
  readonly isNarrow: boolean;
  matches(entry: Entry): boolean;
}

export const FILTER_FIELDS: readonly string[] = ['job', 'group', 'state'];
const STATES = ['active', 'paused', 'finished', 'failed'] as const;

export function readFilter({ job, group, state }: Fields): Selection {
  const jobName = job === undefined ? undefined : readName('job', job);
  const stateName = state === undefined ? undefined : readChoice('state', state, STATES);
  return {
    group: group === undefined ? null : readName('group', group),
    isNarrow: Boolean(jobName ?? stateName),
    matches: ({ record, plan }) => (!jobName || plan.job === jobName) && (!stateName || stateOf(record) === stateName),
  };
}

/** An id, or a selection. A filter that has lost its value must not widen to everything. */
export function readTarget(target: unknown): string | Selection {
  if (typeof target !== 'object' || target === null) return readName('id', target);
  const fields = readObject('target', target, [...FILTER_FIELDS, 'all']);
  const entries = Object.entries(fields);
  for (const [field, value] of entries) {
    if (value === undefined)
      refuse(`target.${field}`, value, 'would match everything. Give a value, or leave the field out.');
  }
  if (entries.length === 0) refuse('target', target, 'is an empty filter. To mean everything, give { all: true }.');
  if ('all' in fields && (fields.all !== true || entries.length > 1))
    refuse('target', target, 'is not allowed. Give { all: true } alone.');
  return readFilter(fields);
}
