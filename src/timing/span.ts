import type { Missed } from '../api/job.js';
import type { Next } from './timetable.js';
import type { CanonicalTiming } from './timing.js';

/** Reports stop counting here. */
const REPORTED_WALK = 1000;
/** Beyond this even a count that is to be charged is estimated from the pace so far, rather than hang the thread. */
const LONGEST_WALK = 250_000;

interface Walk extends Missed {
  readonly followingAt: number;
}

/** After a gap, the schedules that share a timetable have all missed the same. */
const lastWalks = /* @__PURE__ */ new WeakMap<Next, Walk>();

/**
 * The occurrences from `firstAt`, which is one, up to `untilAt`, and at most `most` of them. With `exact`, counting
 * goes on past the point where a report would stop.
 */
export function span(
  timing: CanonicalTiming,
  next: Next,
  firstAt: number,
  untilAt: number,
  most: number,
  exact: boolean,
): Missed {
  const { rhythm, exclusions, endAt } = timing;
  if (rhythm.kind !== 'elapsed' || exclusions.length > 0) return walk(next, firstAt, untilAt, most, exact);
  const count = Math.min(most, Math.floor((Math.min(untilAt, endAt) - firstAt) / rhythm.everyMs) + 1);
  return { count, firstAt, lastAt: firstAt + (count - 1) * rhythm.everyMs };
}

function walk(next: Next, firstAt: number, untilAt: number, most: number, exact: boolean): Missed {
  const limit = Math.min(most, exact ? LONGEST_WALK : REPORTED_WALK);
  const known = lastWalks.get(next);
  const isShared = !exact && limit < most;
  if (isShared && known?.firstAt === firstAt && known.lastAt <= untilAt && untilAt < known.followingAt) {
    return { count: known.count, firstAt, lastAt: known.lastAt };
  }

  let count = 1;
  let lastAt = firstAt;
  let followingAt = next(lastAt);
  for (; followingAt <= untilAt && count < limit; count++) {
    lastAt = followingAt;
    followingAt = next(lastAt);
  }
  if (followingAt <= untilAt && count < most) {
    const walkedMs = lastAt - firstAt;
    lastAt = lastUpTo(next, followingAt, untilAt);
    followingAt = next(lastAt);
    if (exact) count = Math.min(most, 1 + Math.round(((count - 1) * (lastAt - firstAt)) / walkedMs));
  }
  if (isShared) lastWalks.set(next, { count, firstAt, lastAt, followingAt });
  return { count, firstAt, lastAt };
}

/** By bisection, since a timetable only looks forward. */
function lastUpTo(next: Next, knownAt: number, untilAt: number): number {
  let [low, high] = [knownAt, untilAt];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const at = next(middle);
    if (at <= untilAt) low = at;
    else high = middle;
  }
  return low;
}
