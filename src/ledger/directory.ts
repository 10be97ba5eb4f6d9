import type { Read, Row } from '../store/store.js';
import { NEVER } from '../units.js';
import { dueAtOf, type LaneHead, RUNNING_LANE } from './lanes.js';

export type LaneRead = Extract<Read, { type: 'lane' }>;

/** What a transaction has seen of a lane. */
export interface Sighting {
  readonly read: LaneRead;
  readonly rows: readonly Row[];
}

export function headOf(heads: readonly LaneHead[], lane: string | null): LaneHead | undefined {
  for (const head of heads) if (head.lane === lane) return head;
  return undefined;
}

/** `heads` with one lane's time changed, or `heads` itself if it is the same. `NEVER` removes the lane. */
export function withHead(heads: readonly LaneHead[], lane: string, dueAt: number, now: number): readonly LaneHead[] {
  const old = headOf(heads, lane);
  if ((old?.dueAt ?? NEVER) === dueAt) return heads;
  const changed = heads.filter((head) => head !== old);
  if (dueAt < NEVER) changed.push({ lane, dueAt, blockedAt: old && dueAt <= now ? old.blockedAt : null });
  return changed;
}

/** `heads`, lowered if need be so that `row` is not overlooked. */
export function withRow(heads: readonly LaneHead[], { lane, place }: Row, now: number): readonly LaneHead[] {
  if (lane === null || lane === RUNNING_LANE) return heads;
  const dueAt = dueAtOf(lane, place);
  return dueAt < (headOf(heads, lane)?.dueAt ?? NEVER) ? withHead(heads, lane, dueAt, now) : heads;
}

/** When the first row that stays in the lane is due, if the rows seen can tell. */
export function firstLeft({ read, rows }: Sighting, stays: (row: Row) => boolean): number | undefined {
  const first = rows.find(stays);
  if (first) return dueAtOf(read.lane, first.place);
  const isWhole = rows.length < read.limit && !((rows.at(-1)?.place ?? -NEVER) > read.until);
  return isWhole ? NEVER : undefined;
}
