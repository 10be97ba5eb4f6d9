import { refuse, SchedulerError } from '../errors.js';
import { type Length, readDuration, readStep } from '../input/duration.js';
import { type Fields, readChoice, readCount } from '../input/fields.js';
import { readMoment } from '../input/time.js';
import { NEVER } from '../units.js';
import { type Cron, readCron } from './cron.js';
import type { Dialect } from './cron-syntax.js';
import { type Exclusion, readExclusions } from './exclusions.js';
import { readWindow, type Window } from './window.js';
import { readZone, type Zone } from './zone.js';

export const TIMING_FIELDS = [
  'cron',
  'every',
  'at',
  'after',
  'timeZone',
  'startAt',
  'endAt',
  'count',
  'window',
  'exclude',
  'dialect',
] as const;

export type Rhythm =
  | { readonly kind: 'at' }
  | { readonly kind: 'after'; readonly delayMs: number }
  | { readonly kind: 'elapsed'; readonly everyMs: number }
  | { readonly kind: 'calendar'; readonly step: Length }
  | { readonly kind: 'window'; readonly everyMs: number; readonly window: Window }
  | { readonly kind: 'cron'; readonly cron: Cron };

/** A timing, checked and free of its spelling. */
export interface CanonicalTiming {
  readonly rhythm: Rhythm;
  readonly isOnce: boolean;
  readonly zone: Zone;
  readonly followsDevice: boolean;
  /** The caller's `at` or `startAt`. */
  readonly startAt: number | null;
  /** The same on the wall clock, if that is how it was written. */
  readonly startWall: number | null;
  readonly endAt: number;
  readonly count: number;
  readonly exclusions: readonly Exclusion[];
}

const NO_EXCLUSIONS: readonly Exclusion[] = [];
const DIALECTS: readonly Dialect[] = ['unix', 'quartz'];

export function readTiming(spec: Fields, deviceZone: Zone): CanonicalTiming {
  const followsDevice = spec.timeZone === undefined;
  const zone = followsDevice ? deviceZone : readZone('timeZone', spec.timeZone);
  const dialect = spec.dialect === undefined ? undefined : readChoice('dialect', spec.dialect, DIALECTS);
  const rhythm = readRhythm(spec, dialect);
  const isOnce = rhythm.kind === 'at' || rhythm.kind === 'after';
  if (isOnce && spec.startAt !== undefined) refuse('startAt', spec.startAt, 'needs every or cron. Leave it out.');
  const count = spec.count === undefined ? Infinity : readCount('count', spec.count, 1);
  if (isOnce && count > 1 && count < Infinity) refuse('count', count, 'needs every or cron. Leave it out.');

  const start = spec.at ?? spec.startAt;
  const moment = start === undefined && rhythm.kind !== 'at' ? null : readMoment(isOnce ? 'at' : 'startAt', start);
  return {
    rhythm,
    isOnce,
    zone,
    followsDevice,
    startAt: moment === null ? null : zone.resolve(moment),
    startWall: moment === null || typeof moment === 'number' ? null : moment.wall,
    endAt: spec.endAt === undefined ? NEVER : zone.resolve(readMoment('endAt', spec.endAt)),
    count: isOnce ? 1 : count,
    exclusions: spec.exclude === undefined ? NO_EXCLUSIONS : readExclusions(spec.exclude, zone, dialect),
  };
}

function readRhythm(spec: Fields, dialect: Dialect | undefined): Rhythm {
  const { at, after, every, cron, window } = spec;
  if (
    Number(at !== undefined) +
      Number(after !== undefined) +
      Number(every !== undefined) +
      Number(cron !== undefined) !==
    1
  ) {
    const given = TIMING_FIELDS.slice(0, 4).filter((field) => spec[field] !== undefined);
    const problem = `Give exactly one of at, after, every and cron. This has ${given.join(' and ') || 'none'}.`;
    throw new SchedulerError('invalid-input', problem);
  }
  const step = every === undefined ? undefined : readStep('every', every);
  if (window !== undefined) {
    if (!step?.ms) refuse('window', window, "needs every in hours or less, like '25m'.");
    return { kind: 'window', everyMs: step.ms, window: readWindow(window) };
  }
  if (step) return step.ms ? { kind: 'elapsed', everyMs: step.ms } : { kind: 'calendar', step };
  if (cron !== undefined) return { kind: 'cron', cron: readCron('cron', cron, dialect) };
  return at === undefined ? { kind: 'after', delayMs: readDuration('after', after) } : { kind: 'at' };
}

/** Whether two timings say the same, however they were spelled. Both must have been read on one device. */
export function sameTiming(a: CanonicalTiming, b: CanonicalTiming): boolean {
  return identityOf(a) === identityOf(b);
}

function identityOf({ rhythm, zone, followsDevice, startAt, endAt, count, exclusions }: CanonicalTiming): string {
  const rules = exclusions.map((rule) => JSON.stringify([rule.zone.name, rule.identity()])).sort();
  const beat = rhythm.kind === 'cron' ? rhythm.cron.identity : rhythm;
  return JSON.stringify([beat, followsDevice || zone.name, startAt, endAt, count, rules]);
}

/** Whether it names times of day, as opposed to a pace. Travel must neither repeat nor lose those. */
export function namesLocalTimes({ rhythm, startWall }: CanonicalTiming): boolean {
  if (rhythm.kind === 'cron') return rhythm.cron.isFixedTime;
  if (rhythm.kind === 'window') return rhythm.everyMs > rhythm.window.toMs - rhythm.window.fromMs;
  return rhythm.kind === 'calendar' || (rhythm.kind === 'at' && startWall !== null);
}
