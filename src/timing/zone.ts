import { refuse } from '../errors.js';
import { tidy } from '../input/fields.js';
import type { Moment } from '../input/time.js';
import { memoize } from '../memoize.js';
import { DAY, floorTo, NEVER, SECOND } from '../units.js';

/** No zone changes its offset twice within one block, so its two edges tell all about it. */
const BLOCK_MS = 4 * DAY;

interface Block {
  readonly before: number;
  readonly changeAt: number;
  readonly after: number;
}

/**
 * The one place that knows about offsets and daylight saving. A wall time is a reading of the local clock, written as
 * the epoch milliseconds at which UTC reads the same.
 */
export class Zone {
  readonly name: string;
  readonly #block: (index: number) => Block;

  constructor(name: string, lookUp: (at: number) => number) {
    this.name = name;
    const edge = memoize(64, (index: number) => lookUp(index * BLOCK_MS));
    this.#block = memoize(4096, (index: number): Block => {
      const [before, after] = [edge(index), edge(index + 1)];
      let [low, high] = [index * BLOCK_MS, (index + 1) * BLOCK_MS];
      if (before === after) return { before, changeAt: NEVER, after };
      while (high - low > SECOND) {
        const middle = floorTo((low + high) / 2, SECOND);
        if (lookUp(middle) === before) low = middle;
        else high = middle;
      }
      return { before, changeAt: high, after };
    });
  }

  toWall(at: number): number {
    const block = this.#block(Math.floor(at / BLOCK_MS));
    return at + (at < block.changeAt ? block.before : block.after);
  }

  /** A wall time that repeats is its first pass. One that is skipped is the first instant after the jump. */
  toInstant(wall: number): number {
    const changeAt = this.changeIn(wall - DAY, wall + DAY);
    const early = wall - this.#offsetAt(wall - DAY);
    return early < changeAt ? early : Math.max(changeAt, wall - this.#offsetAt(changeAt));
  }

  resolve(moment: Moment): number {
    return typeof moment === 'number' ? moment : this.toInstant(moment.wall);
  }

  /** The first change of offset after `from` and up to `to`, or `NEVER`. */
  changeIn(from: number, to: number): number {
    for (let index = Math.floor(from / BLOCK_MS); index * BLOCK_MS <= to; index++) {
      const { changeAt } = this.#block(index);
      if (changeAt > from && changeAt <= to) return changeAt;
    }
    return NEVER;
  }

  #offsetAt(at: number): number {
    return this.toWall(at) - at;
  }
}

export const zoneNamed: (name: string) => Zone = /* @__PURE__ */ memoize(600, (name: string) => {
  if (name === 'UTC') return new Zone(name, () => 0);
  const format = new Intl.DateTimeFormat('en-US', { timeZone: name, hour: 'numeric', timeZoneName: 'longOffset' });
  return new Zone(format.resolvedOptions().timeZone, (at) => {
    const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(\D)(\d+):(\d+)(?::(\d+))?/.exec(format.format(at)) ?? [];
    return (sign === '+' ? SECOND : -SECOND) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
  });
});

const zoneTyped = /* @__PURE__ */ memoize(600, (typed: string): Zone | null => {
  const name = tidy(typed).replace(/ /g, '_').replace(/^z$/i, 'UTC');
  // `Intl` would take BST for Bangladesh and EST for a place without summer time. Only some runtimes take offsets.
  if (/^([+-].*|(?!UTC|GMT|[CEMW]ET)\w{3})$/i.test(name)) return null;
  try {
    return zoneNamed(name);
  } catch {
    return null;
  }
});

export function readZone(field: string, value: unknown): Zone {
  const zone = typeof value === 'string' && value.length < 100 ? zoneTyped(value) : null;
  return zone ?? refuse(field, value, "is not a time zone. Use an IANA name, like 'Europe/Berlin' or 'UTC'.");
}
