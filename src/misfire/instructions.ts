import type { InstructionName } from '../api/events.js';
import { refuse } from '../errors.js';
import { readChoice } from '../input/fields.js';
import type { CanonicalTiming } from '../timing/timing.js';

export interface InstructionRow {
  readonly names: readonly [InstructionName, ...string[]];
  readonly runsNow: 'each' | 'one' | 'none';
  readonly afterwards: 'same-times' | 'from-now';
  /** Whether missed occurrences use up `count`. One that runs always does. */
  readonly missedCount: boolean;
}

// biome-ignore format: it is a table
const TABLE: readonly InstructionRow[] = [
  { names: ['run-all', 'ignore-misfires'],                     runsNow: 'each', afterwards: 'same-times', missedCount: true },
  { names: ['run-once', 'fire-and-proceed'],                   runsNow: 'one',  afterwards: 'same-times', missedCount: false },
  { names: ['skip', 'do-nothing', 'next-with-existing-count'], runsNow: 'none', afterwards: 'same-times', missedCount: false },
  { names: ['next-with-remaining-count'],                      runsNow: 'none', afterwards: 'same-times', missedCount: true },
  { names: ['now-with-existing-count'],                        runsNow: 'one',  afterwards: 'from-now',   missedCount: false },
  { names: ['now-with-remaining-count', 'fire-now'],           runsNow: 'one',  afterwards: 'from-now',   missedCount: true },
];

// biome-ignore format: it is a table
const CHOICES = {
  once:     { smart: 'fire-now',                  unset: 'fire-now' },
  counted:  { smart: 'now-with-existing-count',   unset: 'now-with-existing-count' },
  endless:  { smart: 'next-with-remaining-count', unset: 'now-with-remaining-count' },
  calendar: { smart: 'fire-and-proceed',          unset: 'fire-and-proceed' },
};

const ROWS = new Map(TABLE.flatMap((row) => row.names.map((name) => [name, row] as const)));
const NAMES = [...ROWS.keys(), 'smart'];

export function readInstructionName(value: unknown): string {
  return readChoice('misfire', value, NAMES);
}

/** The row that `misfire` names, or that `smart` or no value stands for, on this timing. */
export function readInstruction(value: unknown, { rhythm, isOnce, count }: CanonicalTiming): InstructionRow {
  const elapsed = count < Infinity ? CHOICES.counted : CHOICES.endless;
  const choice = isOnce ? CHOICES.once : rhythm.kind === 'elapsed' ? elapsed : CHOICES.calendar;
  const name = value === undefined ? choice.unset : readInstructionName(value);
  const row = ROWS.get(name === 'smart' ? choice.smart : name) as InstructionRow;
  if (row.afterwards === 'from-now' && (rhythm.kind === 'cron' || rhythm.kind === 'window')) {
    refuse('misfire', value, `restarts the timetable, which a ${rhythm.kind} cannot. Use run-once.`);
  }
  return row;
}
