import type { MisfireCause } from '../api/events.js';
import { headOf, type LaneRead } from '../ledger/directory.js';
import { isRanked, type LaneHead, laneOf, PENDING_LANE, RUNNING_LANE } from '../ledger/lanes.js';
import { type Entry, type Ledger, SLICE, type Steps } from '../ledger/ledger.js';
import { advance, type Claimant, nextMustRunAlone, readyAt } from '../runs/claim.js';
import type { Row } from '../store/store.js';
import { NEVER } from '../units.js';
import type { Claimed } from './attempts.js';
import type { Gates } from './gates.js';

/** What a pass may claim. */
export interface Appetite {
  readonly claimant: Claimant;
  readonly slots: number;
  /** How many rows to read from each lane. More than `slots` pays off when many need no slot. */
  readonly rows: number;
  /** Nothing else is running here. */
  readonly isAlone: boolean;
  /** Where a schedule that has had a turn queues again. */
  readonly notBefore: number;
  /** What was due before this was missed for want of a scheduler. */
  readonly downUntil: number;
}

export interface Haul {
  readonly claimed: Claimed[];
  /** Why it ended while there were slots and due work. */
  readonly stoppedFor: 'rows' | 'solitude' | null;
}

interface Candidate {
  readonly row: Row;
  readonly priority: number;
  readonly place: number;
  /** Read only to mark where the unread rest of its lane begins. */
  readonly isBeyond: boolean;
}

/** However few the slots, this many lanes are compared. */
const MIN_LANES = 8;

/** Claims due runs, best first, and applies the misfire instruction of each schedule that it finds late. */
export function* claimDue(
  ledger: Ledger,
  open: LaneHead[],
  running: readonly Entry[],
  gates: Gates,
  appetite: Appetite,
): Steps<Haul> {
  const claimed: Claimed[] = [];
  const { horizon } = ledger;
  const promoted = (headOf(ledger.meta.lanes, PENDING_LANE)?.dueAt ?? NEVER) <= horizon ? yield* promote(ledger) : [];
  // Until all that are due have been ranked, the best is not known.
  if (promoted.length === SLICE) return { claimed, stoppedFor: null };

  const reads = laneReads(open, horizon, appetite);
  const queue: Candidate[] = [];
  for (const { read, rows } of reads.length > 0 ? yield* ledger.look(reads) : []) {
    const hasRanks = isRanked(read.lane);
    rows.forEach((row, index) => {
      const isBeyond = index === read.limit - 1;
      if (hasRanks) queue.push({ row, priority: -row.place, place: 0, isBeyond });
      else if (!(row.place > horizon)) queue.push({ row, priority: 0, place: row.place, isBeyond });
    });
  }
  const isReady = ({ record, plan, state }: Entry): boolean =>
    state !== 'removed' && readyAt(record, plan) <= horizon && gates.isOpen(plan, ledger);
  for (const entry of [...running, ...promoted]) if (isReady(entry)) queue.push(candidateOf(entry, appetite));
  queue.sort(compare);

  let stoppedFor: Haul['stoppedFor'] = null;
  for (let index = 0; index < queue.length && claimed.length < appetite.slots && !stoppedFor; index++) {
    const { row, isBeyond } = queue[index] as Candidate;
    const entry = isBeyond ? undefined : ledger.admit(row);
    if (isBeyond) stoppedFor = 'rows';
    if (!entry) continue;
    if (!isReady(entry)) {
      ledger.renew(entry, entry.record);
      continue;
    }
    if (nextMustRunAlone(entry.record, entry.plan)) {
      stoppedFor = 'solitude';
      if (!appetite.isAlone || claimed.length > 0) break;
    }
    step(ledger, entry, appetite, claimed);
    if (stoppedFor && claimed.length === 0) stoppedFor = null;
    if (isReady(entry)) insert(queue, index + 1, candidateOf(entry, appetite));
  }
  ledger.moreToCome = claimed.length > 0 && reads.length === open.length;
  return { claimed, stoppedFor };
}

/** Moves prioritised schedules that have come due to their ranked lanes. */
function* promote(ledger: Ledger): Steps<Entry[]> {
  const [sighting] = yield* ledger.look([{ type: 'lane', lane: PENDING_LANE, until: ledger.horizon, limit: SLICE }]);
  const entries = ledger.admitAll(sighting?.rows.filter(({ place }) => !(place > ledger.horizon)));
  for (const entry of entries) ledger.renew(entry, entry.record);
  return entries;
}

function laneReads(open: readonly LaneHead[], horizon: number, { slots, rows }: Appetite): LaneRead[] {
  const most = Math.max(slots, MIN_LANES);
  const chosen =
    open.length <= most
      ? open
      : [...open].sort((a, b) => a.dueAt - b.dueAt).filter(({ lane }, index) => index < most || isRanked(lane));
  return chosen.map(({ lane }) => ({ type: 'lane', lane, until: isRanked(lane) ? NEVER : horizon, limit: rows + 1 }));
}

function candidateOf({ record, plan }: Entry, { notBefore }: Appetite): Candidate {
  const { priority } = plan;
  if (priority !== 0 || record.lane !== RUNNING_LANE)
    return { row: record, priority, place: priority === 0 ? record.place : 0, isBeyond: false };
  // It overlaps with a run of its own, and has waited since that one started.
  const startedAt = record.runs.reduce((last, run) => Math.max(last, run.claim?.startedAt ?? last), -NEVER);
  return {
    row: record,
    priority,
    place: Math.max(readyAt(record, plan), Math.min(startedAt, notBefore)),
    isBeyond: false,
  };
}

function compare(a: Candidate, b: Candidate): number {
  return b.priority - a.priority || a.place - b.place || a.row.turn - b.row.turn;
}

function insert(queue: Candidate[], from: number, candidate: Candidate): void {
  let index = queue.length;
  while (index > from && compare(queue[index - 1] as Candidate, candidate) > 0) index--;
  queue.splice(index, 0, candidate);
}

function step(ledger: Ledger, entry: Entry, appetite: Appetite, claimed: Claimed[]): void {
  const { record: before, plan } = entry;
  const { record, claimed: run, report } = advance(before, plan, appetite.claimant, ledger.now);
  if (report) ledger.report(record.id, report, causeOf(ledger, entry, report.missed.firstAt, appetite));
  ledger.update(entry, record, appetite.notBefore);
  if (run) claimed.push({ record, plan, run });
}

function causeOf({ meta }: Ledger, { record, plan }: Entry, firstAt: number, { downUntil }: Appetite): MisfireCause {
  if (firstAt < record.declaredAt) return 'past';
  if (record.resumed) return 'paused';
  if (plan.requires.length > 0 && (headOf(meta.lanes, laneOf(plan))?.blockedAt ?? null) !== null) return 'blocked';
  return firstAt < Math.max(downUntil, meta.lastGap?.to ?? -NEVER) ? 'down' : 'busy';
}
