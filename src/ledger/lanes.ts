import { memoize } from '../memoize.js';
import { readyAt } from '../runs/claim.js';
import type { Plan } from '../schedules/plan.js';
import { type Draft, isClaimed } from '../schedules/record.js';
import { NEVER } from '../units.js';

// Schedules wait in one lane for each combination of a job and its conditions, ordered by time. An instance reads only
// the lanes that it can serve, so what is blocked or unknown costs it nothing, however much there is.
//
// Time and priority are two orders, and an index has one. So a schedule with a priority waits in PENDING_LANE by time,
// and once due moves to a ranked lane, ordered by priority.

/** Schedules with a claimed run. Every pass reads all of it. */
export const RUNNING_LANE = 'running';
export const PENDING_LANE = 'pending';
const RANKED = '!';

/** What the store's directory says of a lane that has rows. */
export interface LaneHead {
  readonly lane: string;
  /** Nothing in the lane is due before this. */
  readonly dueAt: number;
  /** Since when a condition has held its due rows back. */
  readonly blockedAt: number | null;
}

export interface Gate {
  readonly job: string;
  readonly requires: readonly string[];
}

const plainLaneOf = /* @__PURE__ */ memoize(1000, (job: string) => JSON.stringify([job]));

export function laneOf({ job, requires, priority }: Plan): string {
  const lane = requires.length === 0 ? plainLaneOf(job) : JSON.stringify([job, ...requires]);
  return priority === 0 ? lane : RANKED + lane;
}

export const gateOf: (lane: string) => Gate = /* @__PURE__ */ memoize(1000, (lane: string) => {
  const [job, ...requires] = JSON.parse(isRanked(lane) ? lane.slice(1) : lane) as [string, ...string[]];
  return { job, requires };
});

export function isRanked(lane: string): boolean {
  return lane[0] === RANKED;
}

/** When a row at this place of this lane is due. All of a ranked lane is. */
export function dueAtOf(lane: string, place: number): number {
  return isRanked(lane) ? 0 : place;
}

/** Puts a draft in the lane where it belongs, behind its equals, and not ahead of `notBefore`. */
export function placed(record: Draft, plan: Plan, turn: number, dueUntil: number, notBefore: number): Draft {
  let lane: string | null = RUNNING_LANE;
  let place = 0;
  if (!record.runs.some(isClaimed)) {
    const at = readyAt(record, plan);
    const isPending = plan.priority !== 0 && at > dueUntil;
    lane = at === NEVER ? null : isPending ? PENDING_LANE : laneOf(plan);
    if (lane !== null) place = plan.priority === 0 || isPending ? Math.max(at, notBefore) : -plan.priority;
  }
  record.lane = lane;
  record.place = place;
  record.turn = turn;
  return record;
}
