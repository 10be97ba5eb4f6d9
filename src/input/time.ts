import { refuse } from '../errors.js';
import { DAY, HOUR, LAST_INSTANT, MINUTE, SECOND } from '../units.js';
import { tidy } from './fields.js';

/** An instant, or a reading of the wall clock that a zone has yet to turn into one. */
export type Moment = number | { readonly wall: number };

const ISO =
  /^(\d{4})(-\d\d?-\d\d?|\d{4}(?=T))(?:[T ](\d\d?)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)? ?(Z|UTC|GMT|([+-])(\d\d)(?::?([0-5]\d))?)?)?$/i;
export const WEEKDAYS: readonly string[] = 'SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY'.split(' ');
const NOT_A_TIME = "is not a time. Give a Date, epoch milliseconds or ISO 8601, like '2027-03-01T09:00'.";

/** Every form is held to the same range, so an instant that is stored as a number reads again. */
export function readMoment(field: string, value: unknown): Moment {
  const moment = typeof value === 'string' ? readText(field, value) : isDate(value) ? value.getTime() : value;
  if (typeof value === 'string' && typeof moment === 'object') return moment as Moment;
  if (typeof moment !== 'number' || !(Math.abs(moment) <= LAST_INSTANT)) refuse(field, value, NOT_A_TIME);
  const at = Math.ceil(moment);
  if (at >= 1e9 && at < 1e10) refuse(field, value, 'looks like epoch seconds. Multiply them by 1000.');
  return at;
}

/** Also true of a date from another realm, such as an iframe. */
function isDate(value: unknown): value is Date {
  return typeof value === 'object' && Object.prototype.toString.call(value) === '[object Date]';
}

/** Other runs of digits than those of an epoch time are dates with their punctuation left out. */
function readText(field: string, value: string): Moment {
  const text = tidy(value);
  return /^(\d{10}|\d{13})$/.test(text) ? Number(text) : readIso(field, text, value);
}

function readIso(field: string, text: string, value: unknown): Moment {
  const [
    ,
    year,
    monthDay = '',
    hour = 0,
    minute = 0,
    second = 0,
    fraction = 0,
    zone,
    sign,
    zoneHour = 0,
    zoneMinute = 0,
  ] = ISO.exec(text) ?? refuse(field, value, NOT_A_TIME);
  const [month, day] = monthDay.match(/\d\d?/g) ?? [];
  const wall =
    midnightOf(Number(year), Number(month), Number(day)) +
    sinceMidnight(Number(hour), Number(minute), Number(second)) +
    Number(`${fraction}00`.slice(0, 3));
  if (Number.isNaN(wall) || Number(zoneHour) > 23) refuse(field, value, 'does not exist. Check the day and the hour.');
  if (!zone) return { wall };
  const offsetMs = (sign === '-' ? -1 : 1) * (Number(zoneHour) * HOUR + Number(zoneMinute) * MINUTE);
  return Math.min(wall - offsetMs, LAST_INSTANT);
}

/** `NaN` for a date that the calendar lacks. */
export function midnightOf(year: number, month: number, day: number): number {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCFullYear() === year && date.getUTCMonth() === month - 1 ? date.getTime() : NaN;
}

function sinceMidnight(hour: number, minute: number, second: number): number {
  const ms = hour * HOUR + minute * MINUTE + second * SECOND;
  return minute < 60 && second < 60 && ms <= DAY ? ms : NaN;
}

/** Milliseconds since midnight, from `'9:00'`, `'17:30:15'`, `'5pm'` or `'24:00'`. */
export function readTimeOfDay(field: string, value: unknown): number {
  const [, hour, minute, second = 0, half] =
    /^(\d\d?)(?::(\d\d)(?::(\d\d))?)? ?(?:([ap])\.?m\.?)?$/.exec(tidy(value).toLowerCase()) ?? [];
  const isClear = half ? Number(hour) <= 12 : minute !== undefined;
  const hours = half ? (Number(hour) % 12) + (half === 'p' ? 12 : 0) : Number(hour);
  const ms = sinceMidnight(hours, Number(minute ?? 0), Number(second));
  return isClear && ms >= 0 ? ms : refuse(field, value, "is not a time of day. Write it like '09:00' or '17:30:15'.");
}

/** 0 for Sunday. Numbers are refused, because conventions differ on them. */
export function readWeekday(field: string, value: unknown): number {
  const text = tidy(value)
    .toLowerCase()
    .replace(/s?\.?$/, '');
  const weekday = text.length < 3 ? -1 : WEEKDAYS.findIndex((name) => name.toLowerCase().startsWith(text));
  return weekday >= 0 ? weekday : refuse(field, value, "is not a weekday. Use a name, like 'mon'.");
}
