import { tidy } from '../input/fields.js';
import { WEEKDAYS } from '../input/time.js';

export type Dialect = 'unix' | 'quartz';

/** A pattern that croner takes, whose matches are moved back by `daysBack` within their month. */
export interface CronerPart {
  readonly pattern: string;
  readonly daysBack: number;
}

const MONTHS = 'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER'.split(' ');

export interface CronSyntax {
  /** The expression matches whatever one of these matches. */
  readonly parts: readonly CronerPart[];
  /** Five fields name whole minutes. */
  readonly hasSeconds: boolean;
  /** No wildcard or step in the time of day: daylight saving neither drops nor repeats a match. */
  readonly isFixedTime: boolean;
}

/** Rewrites what croner lacks of Quartz's syntax into what it has. Throws an error that says what is wrong. */
export function translateCron(typed: string, dialect: Dialect | undefined): CronSyntax {
  const text = tidy(typed).toUpperCase().replace(/ ?, ?/g, ',').replace(/ - /g, '-');
  if (/^@\w+$/.test(text)) {
    return { parts: [{ pattern: text, daysBack: 0 }], hasSeconds: false, isFixedTime: text !== '@HOURLY' };
  }
  const fields = text.split(' ');
  if (fields.length < 5 || fields.length > 7) throw new Error('it needs five, six or seven fields');
  const hasSeconds = fields.length > 5;
  const [second = '', minute = '', hour = '', day = '', month = '', weekday = '', year = '*'] = hasSeconds
    ? fields
    : ['0', ...fields];

  if ((second + minute + hour + month + year).includes('?')) {
    throw new Error('"?" belongs in a day field. Six fields begin with the seconds, so put "0 " before an AWS pattern');
  }
  if (!dialect && day.includes('?') && /(^|[,+-])\d/.test(weekday)) {
    throw new Error(
      "Quartz and Spring number weekdays differently. Name the days, or set dialect to 'quartz' or 'unix'",
    );
  }
  if (fields.some((field) => /^,|,,|,$/.test(field))) throw new Error('a list has an empty item');

  const firstWeekday = dialect === 'quartz' ? 1 : 0;
  const time = `${unwrap(second, 0, 60)} ${unwrap(minute, 0, 60)} ${unwrap(hour, 0, 24)}`;
  const months = unwrap(numbered(month, MONTHS, 1), 1, 12);
  const weekdays = unwrap(numbered(weekday === 'L' ? 'SAT' : weekday, WEEKDAYS, firstWeekday), firstWeekday, 7);
  const part = (days: string, onWeekdays: string, daysBack: number): CronerPart => ({
    pattern: `${time} ${days} ${months} ${onWeekdays} ${year}`,
    daysBack,
  });

  const items = day.split(',');
  const plainDays = items.filter((item) => !item.startsWith('L-')).join(',');
  const parts = items
    .filter((item) => item.startsWith('L-'))
    .map((item) => part('L', '*', readDaysBack(item, weekday)));
  if (plainDays || !/^[*?]$/.test(weekday)) parts.push(part(unwrap(plainDays || '*', 1, 31), weekdays, 0));
  return { parts, hasSeconds, isFixedTime: !/[*/]/.test(second + minute + hour) };
}

function readDaysBack(item: string, weekday: string): number {
  if (/^L-([12]?\d|30)$/.test(item) && !weekday.startsWith('+')) return Number(item.slice(2));
  throw new Error(`${item} is not supported. Use L-1 to L-30, without W or +`);
}

/** Names, short or in full, as numbers. A trailing `L`, as in `FRIL`, stays. */
function numbered(field: string, names: readonly string[], first: number): string {
  return field.replace(/(?<![\dA-Z#/])[A-Z]{3,}(?!\d)/g, (word) => {
    const find = (name: string): number => names.findIndex((full) => name.length > 2 && full.startsWith(name));
    if (find(word) >= 0) return String(find(word) + first);
    const index = word.endsWith('L') ? find(word.slice(0, -1)) : -1;
    return index >= 0 ? `${index + first}L` : word;
  });
}

/** A range that wraps, such as `22-2`, as a list. Values out of range stay, for croner to name. */
function unwrap(field: string, first: number, size: number): string {
  if (!field.includes('-')) return field;
  return field.replace(/(?<=^|[,+])(\d+)-(\d+)(?:\/(\d+))?(?=,|$)/g, (range, fromText, toText, stepText = '1') => {
    const [from, to, step] = [Number(fromText), Number(toText), Number(stepText)];
    // Unix has 7 for Sunday as well as 0.
    const last = size === 7 ? 7 : first + size - 1;
    if (from <= to || from > last || to < first || step < 1) return range;
    const values: number[] = [];
    for (let value = from; value <= to + size; value += step) values.push(((value - first) % size) + first);
    return values.join(',');
  });
}
