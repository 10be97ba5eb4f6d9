import { refuse } from '../errors.js';
import type { Fields } from '../input/fields.js';
import { floorTo, LAST_INSTANT, MINUTE, NEVER } from '../units.js';
import { calendarTimetable } from './calendar.js';
import { excluding } from './exclusions.js';
import type { CanonicalTiming } from './timing.js';
import { windowTimetable } from './window.js';

/**
 * The first occurrence after an instant, or `NEVER`. A repeating timetable reaches back before its start, which a clock
 * correction needs; `firstOccurrence` applies the start.
 */
export type Next = (after: number) => number;

/** Where the steps of `every` are counted from, and the time of a one-off. */
export interface Anchor {
  readonly anchorAt: number;
  /** The time of day that calendar steps keep, through daylight saving and travel. */
  readonly anchorWall: number;
}

export function anchorAt(timing: CanonicalTiming, at: number): Anchor {
  return { anchorAt: at, anchorWall: timing.rhythm.kind === 'calendar' ? timing.zone.toWall(at) : 0 };
}

/** The anchor of a timing that is declared at `now`. */
export function firstAnchor(timing: CanonicalTiming, now: number): Anchor {
  const { rhythm, startAt, startWall } = timing;
  if (startAt !== null && startWall !== null) return { anchorAt: startAt, anchorWall: startWall };
  return anchorAt(timing, startAt ?? (rhythm.kind === 'after' ? now + rhythm.delayMs : now));
}

export function timetable(timing: CanonicalTiming, anchor: Anchor): Next {
  const next = endless(timing, anchor);
  if (timing.endAt === NEVER && timing.rhythm.kind === 'cron') return next;
  const endAt = Math.min(timing.endAt, LAST_INSTANT);
  return (after) => {
    const at = after < endAt ? next(after) : NEVER;
    return at <= endAt ? at : NEVER;
  };
}

export function firstOccurrence(timing: CanonicalTiming, anchor: Anchor): number {
  return timetable(timing, anchor)(anchor.anchorAt - 1);
}

/** A shift of phase may cost this many occurrences before it counts as a stall. */
const STALL = 14;

/** Whether counting from `anchor` lands every step in an exclusion, as 23:00 does daily, while `other` goes on. */
export function stalls(timing: CanonicalTiming, anchor: Anchor, other: Anchor, now: number): boolean {
  if (timing.exclusions.length === 0) return false;
  const nextAt = endless(timing, anchor)(now);
  const next = endless(timing, other);
  let at = now;
  for (let count = 0; count < STALL && at < nextAt; count++) at = next(at);
  return at < nextAt;
}

/** The first occurrence of a timing that is being declared. One that could never occur is refused; one that is over is not. */
export function checkedFirst(spec: Fields, timing: CanonicalTiming, anchor: Anchor): number {
  const firstAt = firstOccurrence(timing, anchor);
  if (firstAt === NEVER) assertPossible(spec, timing, anchor);
  return firstAt;
}

function assertPossible(spec: Fields, timing: CanonicalTiming, anchor: Anchor): void {
  const { rhythm, startAt, endAt, exclusions } = timing;
  if (startAt !== null && endAt < startAt) refuse('endAt', spec.endAt, 'is before the start. Move one of them.');
  if (rhythm.kind !== 'cron' && exclusions.length === 0) return;
  if (endAt < NEVER && endless(timing, anchor)(anchor.anchorAt - 1) < NEVER) return;
  if (unexcluded(timing, anchor)(anchor.anchorAt - 1) < NEVER) {
    refuse('exclude', spec.exclude, 'leaves no occurrence. Exclude less, or start at another time.');
  }
  if (rhythm.kind !== 'cron') return;
  if (rhythm.cron.matchFrom(0) === NEVER)
    refuse('cron', spec.cron, 'never matches. Check that its day exists in its month and year.');
  if (rhythm.cron.matchFrom(timing.zone.toWall(anchor.anchorAt)) < NEVER)
    refuse('cron', spec.cron, 'matches only in the hour that daylight saving skips. Choose another hour.');
}

function endless(timing: CanonicalTiming, anchor: Anchor): Next {
  const { rhythm, exclusions } = timing;
  const next = unexcluded(timing, anchor);
  if (exclusions.length === 0) return next;
  const sameSecond =
    rhythm.kind === 'cron' ? rhythm.cron.keepsItsSecond : 'everyMs' in rhythm && rhythm.everyMs % MINUTE === 0;
  return excluding(next, exclusions, sameSecond);
}

function unexcluded({ rhythm, zone }: CanonicalTiming, anchor: Anchor): Next {
  const startAt = anchor.anchorAt;
  switch (rhythm.kind) {
    case 'cron':
      return rhythm.cron.timetableIn(zone);
    case 'elapsed':
      return (after) => startAt + floorTo(after - startAt, rhythm.everyMs) + rhythm.everyMs;
    case 'calendar':
      return calendarTimetable(rhythm.step, anchor, zone);
    case 'window':
      return windowTimetable(rhythm.window, rhythm.everyMs, zone);
    default:
      return (after) => (after < startAt ? startAt : NEVER);
  }
}
