import { refuse } from '../errors.js';
import { readList, readObject } from '../input/fields.js';
import { readTimeOfDay, readWeekday } from '../input/time.js';
import { DAY, floorTo } from '../units.js';
import type { Next } from './timetable.js';
import type { Zone } from './zone.js';

export interface Window {
  /** Both count from the midnight of the day on which the window opens. */
  readonly fromMs: number;
  readonly toMs: number;
  /** A bit for each weekday, Sunday's lowest. */
  readonly weekdays: number;
}

const ALL_WEEKDAYS = 0b111_1111;

export function readWindow(value: unknown): Window {
  const fields = readObject('window', value, ['from', 'to', 'weekdays']);
  const fromMs = readTimeOfDay('window.from', fields.from) % DAY;
  const toMs = readTimeOfDay('window.to', fields.to);
  const weekdays = fields.weekdays === undefined ? ALL_WEEKDAYS : readWeekdays('window.weekdays', fields.weekdays);
  if (weekdays === 0) refuse('window.weekdays', fields.weekdays, 'names no day. List some, or leave it out for all.');
  return { fromMs, toMs: toMs < fromMs ? toMs + DAY : toMs, weekdays };
}

export function readWeekdays(field: string, value: unknown): number {
  return readList(field, value, readWeekday).reduce((bits, weekday) => bits | (1 << weekday), 0);
}

export function isOnWeekdays(weekdays: number, wall: number): boolean {
  return (weekdays & (1 << new Date(wall).getUTCDay())) !== 0;
}

export function windowTimetable({ fromMs, toMs, weekdays }: Window, everyMs: number, zone: Zone): Next {
  return (after) => {
    // Yesterday's window may still be open.
    for (let midnight = floorTo(zone.toWall(after), DAY) - DAY; ; midnight += DAY) {
      if (!isOnWeekdays(weekdays, midnight)) continue;
      const opensAt = zone.toInstant(midnight + fromMs);
      const at = after < opensAt ? opensAt : opensAt + floorTo(after - opensAt, everyMs) + everyMs;
      if (at <= zone.toInstant(midnight + toMs)) return at;
    }
  };
}
