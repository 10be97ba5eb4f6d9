import { CronDate, CronPattern } from 'croner';
import { messageOf, refuse } from '../errors.js';
import { memoize } from '../memoize.js';
import { DAY, floorTo, HOUR, LAST_INSTANT, MINUTE, NEVER, SECOND } from '../units.js';
import { type Dialect, translateCron } from './cron-syntax.js';
import type { Next } from './timetable.js';
import type { Zone } from './zone.js';

interface Part {
  readonly pattern: CronPattern;
  readonly daysBack: number;
}

const NO_OPTIONS = {};
/** A pattern may name only wall times that daylight saving skips. This many jumps cover a century of those. */
const MAX_JUMPS = 500;

/** A parsed expression. croner finds its matches on the wall clock, and `Zone` turns those into instants. */
export class Cron {
  readonly isFixedTime: boolean;
  readonly #hasSeconds: boolean;
  readonly #parts: readonly Part[];
  /** The parts differ in their days only. */
  readonly #time: CronPattern;
  #timetables: ((zone: Zone) => Next) | undefined;
  // The last answer. Schedules that share a pattern ask the same question one after another.
  #askedWall = NEVER;
  #foundWall = NEVER;

  constructor(text: string, dialect: Dialect | undefined) {
    const { parts, hasSeconds, isFixedTime } = translateCron(text, dialect);
    const options = { sloppyRanges: true, alternativeWeekdays: dialect === 'quartz' };
    this.isFixedTime = isFixedTime;
    this.#hasSeconds = hasSeconds;
    this.#parts = parts.map(({ pattern, daysBack }) => ({
      pattern: new CronPattern(pattern, undefined, options),
      daysBack,
    }));
    this.#time = (this.#parts[0] as Part).pattern;
  }

  /** Equal for two spellings of one expression. */
  get identity(): unknown {
    return this.#parts.map(({ pattern, daysBack }) => [
      Object.entries(pattern).filter(([key]) => !SPELLING.test(key)),
      daysBack,
    ]);
  }

  /** Whether all matches fall on the same second of their minute. */
  get keepsItsSecond(): boolean {
    return this.#time.second.indexOf(1) === this.#time.second.lastIndexOf(1);
  }

  /** The first match at or after `wall`. */
  matchFrom(wall: number): number {
    if (wall < this.#askedWall || wall > this.#foundWall) {
      let found = NEVER;
      for (const part of this.#parts) found = Math.min(found, matchPart(part, wall));
      this.#askedWall = wall;
      this.#foundWall = found;
    }
    return this.#foundWall;
  }

  /**
   * Where a stretch of matches that covers `wall` ends, at the earliest; `wall` itself if it is no match. With
   * `sameSecond`, the caller asks about one second of each minute only, so the others need not match.
   */
  coversUntil(wall: number, sameSecond: boolean): number {
    const start = floorTo(wall, this.#hasSeconds ? SECOND : MINUTE);
    if (this.matchFrom(start) !== start) return wall;
    const { second, minute, hour } = this.#time;
    const [values, unitMs] =
      this.#hasSeconds && !sameSecond && second.includes(0)
        ? [second, SECOND]
        : minute.includes(0)
          ? [minute, MINUTE]
          : [hour, HOUR];
    // The finest field that leaves a value out ends the stretch there, or where it starts over.
    const cycleAt = floorTo(wall, values.length * unitMs);
    const end = values.indexOf(0, Math.floor((wall - cycleAt) / unitMs));
    return cycleAt + (end < 0 ? values.length : end) * unitMs;
  }

  /** One function per zone, so that what is worked out for one schedule serves all that share it. */
  timetableIn(zone: Zone): Next {
    this.#timetables ??= memoize(
      600,
      (inZone: Zone): Next =>
        this.isFixedTime ? (after) => this.#nextFixed(inZone, after) : (after) => this.#nextReal(inZone, after),
    );
    return this.#timetables(zone);
  }

  /** Each matching wall time occurs once, even if the clock skips or repeats it. */
  #nextFixed(zone: Zone, after: number): number {
    for (let wall = this.matchFrom(zone.toWall(after) + 1); wall < NEVER; wall = this.matchFrom(wall + 1)) {
      const at = zone.toInstant(wall);
      if (at > after) return at;
    }
    return NEVER;
  }

  /** Each instant at which the wall clock matches is an occurrence. */
  #nextReal(zone: Zone, after: number): number {
    for (let from = after + 1, jumps = 0; from <= LAST_INSTANT && jumps < MAX_JUMPS; jumps++) {
      const wall = zone.toWall(from);
      const at = from + this.matchFrom(wall) - wall;
      // A change of offset matters only within a day of either end, so a long wait is jumped.
      const nearAt = Math.min(at, from + DAY);
      const changeAt = zone.changeIn(from, nearAt);
      if (changeAt === NEVER && at === nearAt) return at;
      from = changeAt < NEVER ? changeAt : Math.max(nearAt, at - DAY);
    }
    return NEVER;
  }
}

const SPELLING = /^(pattern|alternativeWeekdays)$/;

function matchPart({ pattern, daysBack }: Part, fromWall: number): number {
  for (let wall = fromWall + daysBack * DAY; wall <= LAST_INSTANT; ) {
    const match = new CronDate(new Date(wall - 1), 0).increment(pattern, NO_OPTIONS, false);
    if (!match) break;
    const found = match.getTime();
    if (match.day > daysBack) return found - daysBack * DAY;
    // The month is too short for this `L-n`.
    wall = floorTo(found, DAY) + DAY;
  }
  return NEVER;
}

const parserFor = /* @__PURE__ */ memoize(3, (dialect: Dialect | undefined) =>
  memoize(1000, (text: string) => new Cron(text, dialect)),
);

export function readCron(field: string, value: unknown, dialect: Dialect | undefined): Cron {
  try {
    if (typeof value !== 'string') throw new Error('it is not text');
    return parserFor(dialect)(value);
  } catch (error) {
    const reason = messageOf(error).replace(/^CronPattern: |\.$/g, '');
    return refuse(field, value, `is not a cron pattern like '0 9 * * MON-FRI': ${reason}.`);
  }
}
