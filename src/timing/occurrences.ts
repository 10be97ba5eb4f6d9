import type { Time, Timing } from '../api/spec.js';
import { readCount, readObject } from '../input/fields.js';
import { readMoment } from '../input/time.js';
import { SPEC_FIELDS, withoutBlanks } from '../schedules/spec.js';
import { NEVER } from '../units.js';
import { deviceZoneReader } from './device-zone.js';
import { span } from './span.js';
import { checkedFirst, firstAnchor, type Next, timetable } from './timetable.js';
import { readTiming } from './timing.js';

export interface OccurrencesOptions {
  /** Only later instants are given. A timing without `startAt` is taken as declared at this time. */
  after: Time;
  /** The last instant that may be given. */
  until?: Time | undefined;
  limit?: number | undefined;
}

const deviceZone = /* @__PURE__ */ deviceZoneReader();
const OPTION_FIELDS = ['after', 'until', 'limit'];

/**
 * The instants that a timing names, lazily and in order, as epoch milliseconds. A whole spec serves as a timing. Bad
 * input throws at once.
 */
export function occurrences(timing: Timing, options: OccurrencesOptions): IterableIterator<number> {
  const spec = withoutBlanks(readObject('timing', timing, SPEC_FIELDS));
  const { after, until, limit } = readObject('options', options, OPTION_FIELDS);
  const canonical = readTiming(spec, deviceZone(Date.now()));
  const afterAt = canonical.zone.resolve(readMoment('after', after));
  const untilAt = until === undefined ? NEVER : canonical.zone.resolve(readMoment('until', until));
  const most = limit === undefined ? Infinity : readCount('limit', limit, 0);

  const anchor = firstAnchor(canonical, afterAt);
  const next = timetable(canonical, anchor);
  const firstAt = checkedFirst(spec, canonical, anchor);
  const isCounted = canonical.count < Infinity && firstAt <= afterAt;
  const left = canonical.count - (isCounted ? span(canonical, next, firstAt, afterAt, canonical.count, true).count : 0);
  return walk(next, firstAt > afterAt ? firstAt : next(afterAt), untilAt, Math.min(left, most));
}

function* walk(next: Next, firstAt: number, untilAt: number, count: number): IterableIterator<number> {
  for (let at = firstAt, left = count; left > 0 && at <= untilAt && at < NEVER; at = next(at)) {
    yield at;
    if (--left === 0) return;
  }
}
