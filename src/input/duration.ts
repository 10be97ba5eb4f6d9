import { refuse } from '../errors.js';
import { memoize } from '../memoize.js';
import { DAY, HOUR, MINUTE, SECOND } from '../units.js';
import { tidy } from './fields.js';

/** A length of time in the three measures that do not convert into one another. */
export interface Length {
  readonly ms: number;
  readonly days: number;
  readonly months: number;
}

const UNITS: readonly [spelling: RegExp, measure: keyof Length, size: number][] = [
  [/^(ms|msecs?|millis(econds?)?)$/, 'ms', 1],
  [/^s(ec(ond)?s?)?$/, 'ms', SECOND],
  [/^m(in(ute)?s?)?$/, 'ms', MINUTE],
  [/^h((ou)?rs?)?$/, 'ms', HOUR],
  [/^d(ays?)?$/, 'days', 1],
  [/^w((ee)?ks?)?$/, 'days', 7],
  [/^mo(nth)?s?$/, 'months', 1],
  [/^y((ea)?rs?)?$/, 'months', 12],
];

const MAX_MS = 1000 * 366 * DAY;
const HOW = "Write it like '90s', '1h30m' or '2 days', or as a number of milliseconds.";

/** The length that the text names, or what is wrong with it. */
const parse = memoize(500, (typed: string): Length | string => {
  const text = tidy(typed)
    .replace(
      /^P(?=[\dT])([^T]*)T?(.*)$/i,
      (_, date: string, time: string) => date.replace(/m/i, 'mo') + time.toLowerCase(),
    )
    .replace(/^(?=[a-z]{3,}$)/i, '1');
  if (/^[\d.]+$/.test(text)) return `has no unit. ${HOW}`;
  if (/[\d ]M(?![a-z])/i.exec(text)?.[0].endsWith('M') && !/[\d ][hs]/i.test(text)) {
    return "could be minutes or months. Write 'min' or 'months'.";
  }
  const length = { ms: 0, days: 0, months: 0 };
  const rest = text
    .toLowerCase()
    .replace(/(\d+(?:\.\d+)?|\.\d+) ?([a-z]+)(?:,? (?:and )?)?/gy, (part, amount, name) => {
      const unit = UNITS.find(([spelling]) => spelling.test(name));
      if (!unit) return part;
      length[unit[1]] += Number(amount) * unit[2];
      return '';
    });
  return text === '' || rest !== '' ? `is not a duration. ${HOW}` : length;
});

function readLength(field: string, value: unknown): Length {
  if (typeof value !== 'number' && (typeof value !== 'string' || value.length > 100)) {
    refuse(field, value, `is not a duration. ${HOW}`);
  }
  const length = typeof value === 'number' ? { ms: value, days: 0, months: 0 } : parse(value);
  if (typeof length === 'string') refuse(field, value, length);
  const roughMs = length.ms + (length.days + length.months * 30) * DAY;
  if (!(roughMs >= 0 && roughMs <= MAX_MS)) refuse(field, value, 'is out of range. Give 0 ms to 1,000 years.');
  return length;
}

/** Elapsed milliseconds, in which a day is 24 hours. */
export function readDuration(field: string, value: unknown, leastMs = 0): number {
  const { ms, days, months } = readLength(field, value);
  if (months > 0) refuse(field, value, "has no fixed length. Use days, like '30d'.");
  const totalMs = Math.round(ms + days * DAY);
  if (totalMs < leastMs) refuse(field, value, `is too short. Give at least ${leastMs} ms.`);
  return totalMs;
}

/** The step of `every`: exactly one of its measures is above zero. */
export function readStep(field: string, value: unknown): Length {
  const length = readLength(field, value);
  const { ms, days, months } = length;
  if (days === 0 && months === 0) return { ms: readDuration(field, value, 10), days, months };
  if (ms > 0 || (days > 0 && months > 0) || !Number.isInteger(days + months)) {
    refuse(field, value, "is not a whole number of days or months. For elapsed time use hours, like '36h'.");
  }
  return length;
}
