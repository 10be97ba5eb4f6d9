import { refuse } from '../errors.js';
import { readList, readObject, tidy } from '../input/fields.js';
import { midnightOf, readTimeOfDay } from '../input/time.js';
import { DAY, floorTo, NEVER } from '../units.js';
import { readCron } from './cron.js';
import type { Dialect } from './cron-syntax.js';
import type { Next } from './timetable.js';
import { isOnWeekdays, readWeekdays } from './window.js';
import { readZone, type Zone } from './zone.js';

interface Coverage {
  /** Equal for two spellings of one rule. */
  readonly identity: () => unknown;
  /** Where the excluded stretch around `wall` ends, at the earliest; `wall` itself if it is not excluded. */
  readonly coversUntil: (wall: number, sameSecond: boolean) => number;
}

export interface Exclusion extends Coverage {
  readonly zone: Zone;
}

const READERS: Record<string, (field: string, value: unknown, dialect: Dialect | undefined) => Coverage> = {
  dates(field, value) {
    const dates = new Set(readList(field, value, readDate));
    return wholeDays(
      () => ['dates', [...dates].sort((a, b) => a - b)],
      (date) => {
        const monthDay = (date.getUTCMonth() + 1) * 100 + date.getUTCDate();
        return dates.has(monthDay) || dates.has(date.getUTCFullYear() * 10_000 + monthDay);
      },
    );
  },
  weekdays(field, value) {
    const weekdays = readWeekdays(field, value);
    return wholeDays(
      () => ['weekdays', weekdays],
      (date) => isOnWeekdays(weekdays, date.getTime()),
    );
  },
  monthDays(field, value) {
    const days = readList(field, value, readMonthDay).reduce((bits, day) => bits | (1 << day), 0);
    return wholeDays(
      () => ['monthDays', days],
      (date) => (days & (1 << date.getUTCDate())) !== 0,
    );
  },
  between(field, value) {
    const [fromMs = 0, toMs = 0, ...more] = readList(field, value, readTimeOfDay);
    if ((value as unknown[]).length < 2 || more.length > 0 || fromMs === toMs || fromMs - toMs === DAY) {
      refuse(field, value, "is not a stretch. Give two different times, like ['22:00', '07:00'].");
    }
    const lengthMs = toMs > fromMs ? toMs - fromMs : toMs + DAY - fromMs;
    return {
      identity: () => ['between', fromMs, toMs],
      coversUntil: (wall) => Math.max(wall, floorTo(wall - fromMs, DAY) + fromMs + lengthMs),
    };
  },
  cron(field, value, dialect) {
    const cron = readCron(field, value, dialect);
    return { identity: () => cron.identity, coversUntil: (wall, sameSecond) => cron.coversUntil(wall, sameSecond) };
  },
};

function wholeDays(identity: () => unknown, isExcluded: (date: Date) => boolean): Coverage {
  return { identity, coversUntil: (wall) => (isExcluded(new Date(wall)) ? floorTo(wall, DAY) + DAY : wall) };
}

/** `2027-12-25` as 20271225, and the yearly `12-25` as 1225. */
function readDate(field: string, value: unknown): number {
  const [, year, month, day] = /^(?:(\d{4})-|--)?(\d\d?)-(\d\d?)$/.exec(tidy(value)) ?? [];
  if (Number.isNaN(midnightOf(Number(year ?? 2000), Number(month), Number(day)))) {
    refuse(field, value, "is not a date. Write '2027-12-25', or '12-25' for every year.");
  }
  return Number(year ?? 0) * 10_000 + Number(month) * 100 + Number(day);
}

function readMonthDay(field: string, value: unknown): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= 31) return value;
  return refuse(field, value, 'is not a day of the month. Give a number from 1 to 31.');
}

export function readExclusions(value: unknown, zone: Zone, dialect: Dialect | undefined): Exclusion[] {
  const kinds = Object.keys(READERS);
  const rules = readList('exclude', value, (field, item) => {
    const rule = readObject(field, item, [...kinds, 'timeZone']);
    const [given, ...more] = Object.entries(READERS).filter(([kind]) => rule[kind] !== undefined);
    if (!given || more.length > 0) refuse(field, item, `is not one rule. Give exactly one of ${kinds.join(', ')}.`);
    const [kind, read] = given;
    return {
      ...read(`${field}.${kind}`, rule[kind], dialect),
      zone: rule.timeZone === undefined ? zone : readZone(`${field}.timeZone`, rule.timeZone),
    };
  });
  if (rules.length > 1000) refuse('exclude', rules.length, 'rules are too many. Give at most 1,000.');
  return rules;
}

// Rules can exclude everything without any one of them saying so, so the search has to end somewhere: after this many
// questions to rules, or once it has gone past the longest cycle of the calendar.
const MAX_QUESTIONS = 300_000;
const CYCLE_MS = 41 * 366 * DAY;

/** Steps over each excluded stretch. `sameSecond` says that all occurrences fall on one second of their minute. */
export function excluding(next: Next, rules: readonly Exclusion[], sameSecond: boolean): Next {
  // However many rules there are, each may have a stretch of its own.
  const maxSteps = rules.length + MAX_QUESTIONS / (rules.length + 1);
  return (after) => {
    const firstAt = next(after);
    for (let at = firstAt, steps = 1; at < NEVER; steps++) {
      let freeAt = at;
      for (const { zone, coversUntil } of rules) {
        const wall = zone.toWall(at);
        const endAt = at + coversUntil(wall, sameSecond) - wall;
        if (endAt > freeAt) freeAt = Math.max(freeAt, Math.min(endAt, zone.changeIn(at, endAt)));
      }
      if (freeAt === at) return at;
      if (steps > maxSteps || (steps > 500 && at - firstAt > CYCLE_MS)) break;
      at = next(freeAt - 1);
    }
    return NEVER;
  };
}
