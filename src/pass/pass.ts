import { RUNNING_LANE } from '../ledger/lanes.js';
import { type Entry, type Ledger, SLICE, type Steps } from '../ledger/ledger.js';
import { mustRunAlone, readyAt } from '../runs/claim.js';
import type { Emitter } from '../scheduler/emitter.js';
import type { Session, Work } from '../scheduler/session.js';
import type { Read } from '../store/store.js';
import { NEVER } from '../units.js';
import type { Claimed } from './attempts.js';
import { claimDue } from './claim-due.js';
import type { Gates } from './gates.js';
import type { Presence } from './presence.js';
import { type SettleParts, settle } from './settle.js';

export interface PassParts extends SettleParts {
  readonly concurrency: number;
  readonly gates: Gates;
  readonly presence: Presence;
  readonly session: Session;
  readonly emitter: Emitter;
}

/** What the instance is asked to do at the moment. */
export interface Mandate {
  readonly isStarted: boolean;
  /** How many runs may be started. */
  readonly starts: number;
  /** Work that is due later is left alone. */
  readonly horizon: number;
  /** A schedule that has had a turn queues again no later than this. */
  readonly requeueBy: number;
  /** Since when the instance has been scheduling without a break. */
  readonly activeSince: number;
}

/** What a pass leaves to be done. The lanes tell the rest. */
export interface Outlook {
  readonly now: number;
  readonly claimed: readonly Claimed[];
  /** Nothing can start until an attempt ends. */
  readonly isFull: boolean;
  /** How many rows of a lane the next pass should read, beyond what its slots need. */
  readonly readAhead: number;
  /** When a schedule that is running wants another run beside it. */
  readonly overlapAt: number;
  /** When the first lease ends, of this instance and of the others. */
  readonly ownLeaseAt: number;
  readonly otherLeaseAt: number;
  readonly otherOwners: readonly string[];
}

export const NO_OUTLOOK: Outlook = {
  now: 0,
  claimed: [],
  isFull: false,
  readAhead: 0,
  overlapAt: NEVER,
  ownLeaseAt: NEVER,
  otherLeaseAt: NEVER,
  otherOwners: [],
};

const READS: readonly Read[] = [{ type: 'lane', lane: RUNNING_LANE, until: NEVER, limit: 2 ** 31 - 1 }];

/** One transaction that notices gaps, records what has ended and claims what is due. */
export function passOf(parts: PassParts, mandate: Mandate, readAhead: number): Work<Outlook> {
  return { reads: READS, steps: (ledger, [rows]) => steps(ledger, ledger.admitAll(rows), parts, mandate, readAhead) };
}

function* steps(
  ledger: Ledger,
  running: Entry[],
  parts: PassParts,
  mandate: Mandate,
  readAhead: number,
): Steps<Outlook> {
  const { gates, owners, detector, session, emitter } = parts;
  const { now } = ledger;
  const notBefore = Math.min(now, mandate.requeueBy);
  ledger.horizon = Math.min(now, mandate.horizon);
  parts.presence.mark(ledger, mandate.isStarted, running);
  ledger.effects.push(() => {
    for (const gap of session.gaps.splice(0)) emitter.emit('gap', gap);
  });

  const going = settle(ledger, running, parts, mandate.isStarted, notBefore);
  const free = going.some(({ run }) => mustRunAlone(run)) ? 0 : parts.concurrency - going.length;
  const slots = Math.min(free, mandate.starts, SLICE);
  const open = gates.survey(ledger);
  const rows = Math.max(slots, readAhead);
  const appetite = {
    claimant: { owner: owners.own as string, newRunId: owners.newId },
    slots,
    rows,
    isAlone: going.length === 0,
    notBefore,
    downUntil: Math.max(detector.downUntil, mandate.activeSince),
  };
  const { claimed, stoppedFor } =
    slots > 0 ? yield* claimDue(ledger, open, running, gates, appetite) : { claimed: [], stoppedFor: null };

  let [overlapAt, ownLeaseAt, otherLeaseAt] = [NEVER, NEVER, NEVER];
  const otherOwners = new Set<string>();
  for (const { record, plan } of [...running, ...ledger.touched]) {
    if (record.lane !== RUNNING_LANE) continue;
    if (plan.overlaps && gates.isOpen(plan, ledger)) overlapAt = Math.min(overlapAt, readyAt(record, plan));
    for (const { claim } of record.runs) {
      if (!claim) continue;
      if (owners.isOwn(claim.owner)) {
        ownLeaseAt = Math.min(ownLeaseAt, claim.leaseUntil);
      } else {
        otherLeaseAt = Math.min(otherLeaseAt, claim.leaseUntil);
        otherOwners.add(claim.owner);
      }
    }
  }
  return {
    now,
    claimed,
    isFull: claimed.length >= free || stoppedFor === 'solitude',
    readAhead: stoppedFor === 'rows' ? Math.min(SLICE, 4 * rows) : 0,
    overlapAt,
    ownLeaseAt,
    otherLeaseAt,
    otherOwners: [...otherOwners],
  };
}
