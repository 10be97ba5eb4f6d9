import type { Gap } from 'misfire';
import { SECOND, toSecond } from '../format.js';
import type { Axis } from '../timeline/axis.js';
import { type Stretch, stretchesBetween } from '../timeline/scale.js';
import { BEAT_MS } from './lanes.js';

/** The awake time in view before the present. */
const PAST_MS = 36 * SECOND;
const FUTURE_MS = 9 * SECOND;
/** What stays in view on each side of the last gap, however long ago it was. */
const BEFORE_GAP_MS = 8 * SECOND;
const AFTER_GAP_MS = 12 * SECOND;

/** The last moments, and always the last gap. */
export function liveAxis(allGaps: readonly Gap[], now: number): Axis {
  const gaps = allGaps.filter(({ cause, to }) => cause !== 'clock-back' && to <= now);
  return { stretches: stretchesAt(gaps, now), stepMs: BEAT_MS, time: toSecond, now };
}

function stretchesAt(gaps: readonly Gap[], now: number): Stretch[] {
  const endAt = now + FUTURE_MS;
  const last = gaps.at(-1);
  if (!last) return stretchesBetween(now - PAST_MS, endAt, []);

  const leadMs = PAST_MS - (now - last.to);
  if (leadMs >= BEFORE_GAP_MS) return stretchesBetween(startBefore(gaps, leadMs), endAt, gaps);

  const from = last.to + AFTER_GAP_MS;
  const to = now - (PAST_MS - BEFORE_GAP_MS - AFTER_GAP_MS);
  return [
    ...stretchesBetween(startBefore(gaps, BEFORE_GAP_MS), from, gaps),
    { from, to, kind: 'fold' },
    { from: to, to: endAt, kind: 'awake' },
  ];
}

/** Goes back `awakeMs` from the last gap, across one older gap at most: more would leave no room for the runs. */
function startBefore(gaps: readonly Gap[], awakeMs: number): number {
  const [last, older, oldest] = gaps.toReversed();
  const startAt = (last?.from ?? 0) - awakeMs;
  if (!older || startAt >= older.to) return startAt;
  return Math.max(older.from - (older.to - startAt), oldest?.to ?? -Infinity);
}
