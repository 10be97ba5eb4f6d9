import type { Gap, HistoryEntry } from '../api/events.js';
import type { Span } from '../clock/gap-detector.js';
import { newerFormat } from '../errors.js';
import { isObject } from '../input/fields.js';
import { zoneNamed } from '../timing/zone.js';
import { gateOf, type LaneHead, PENDING_LANE } from './lanes.js';

const FORMAT = 1;
export const META_KEY = 'meta';

/** The note that every transaction reads: what is true of the store as a whole. Its fields are replaced, not edited. */
export interface Meta {
  format: number;
  /** The device's zone, as the stored cursors assume it. */
  zone: string;
  /** The clock at a recent write. A clock that is behind it has gone back. */
  seenAt: number;
  /**
   * Goes up when the schedules are adjusted to a step back, and when an instance writes that may have missed one.
   * After either, a step that another instance saw earlier must not be applied.
   */
  clockEpoch: number;
  /** The longest recent gap, which may turn out to have been a wrong clock. */
  leap: Span | null;
  lanes: readonly LaneHead[];
  /** The last turn given out. It is stored when the note is, so turns are only roughly in order over instances. */
  turn: number;
  /** When an instance was last known to be scheduling. */
  aliveAt: number | null;
  /** The started instances, and when each last said so. */
  watchers: readonly (readonly [instanceId: string, at: number])[];
  /** A gap that one of the watchers may yet deny. */
  suspectedGap: Gap | null;
  lastGap: Gap | null;
  /** The newest history, oldest first. The rest is in the notes from `firstPage` to just before `nextPage`. */
  recent: readonly HistoryEntry[];
  firstPage: number;
  nextPage: number;
}

export function emptyMeta(zone: string, now: number): Meta {
  return {
    format: FORMAT,
    zone,
    seenAt: now,
    clockEpoch: 0,
    leap: null,
    lanes: [],
    turn: 0,
    aliveAt: null,
    watchers: [],
    suspectedGap: null,
    lastGap: null,
    recent: [],
    firstPage: 0,
    nextPage: 0,
  };
}

/** A copy to work on, or `undefined` if the note is missing or damaged. */
export function readMeta(note: unknown): Meta | undefined {
  if (!isObject(note)) return undefined;
  const meta = { ...note } as unknown as Meta;
  if (meta.format > FORMAT) throw newerFormat();
  try {
    const isWhole =
      meta.format === FORMAT &&
      zoneNamed(meta.zone.toString()) &&
      Number.isFinite(meta.seenAt + meta.turn + meta.clockEpoch + meta.firstPage + meta.nextPage) &&
      (meta.aliveAt === null || Number.isFinite(meta.aliveAt)) &&
      meta.lanes.every(({ lane, dueAt }) => Number.isFinite(dueAt) && (lane === PENDING_LANE || gateOf(lane))) &&
      meta.watchers.every(Array.isArray) &&
      Array.isArray(meta.recent);
    return isWhole ? meta : undefined;
  } catch {
    return undefined;
  }
}
