import type { Claim } from '../schedules/record.js';
import { NEVER, SECOND } from '../units.js';

export const LEASE_MS = 30 * SECOND;
/** An owner renews when this much of a lease is left. */
export const RENEW_WITH_MS = 20 * SECOND;
/** Long enough for a hidden tab to wake, notice and renew. */
export const GRACE_MS = 15 * SECOND;

export interface Observer {
  /** For how long this instance has been awake without a break. */
  readonly awakeForMs: number;
  /** It will stay to see a grace end. */
  readonly isStarted: boolean;
}

/** Another instance's claim as it stands, or `null` if its lease is over. */
export function review(claim: Claim, observer: Observer, now: number): Claim | null {
  if (now < claim.leaseUntil) return claim;
  if (observer.awakeForMs >= GRACE_MS) return null;
  // The lease may have run out while the whole machine slept. The grace is stored, because an observer that lives for
  // one pass would never see the end of one kept in memory.
  if (claim.reprieves >= (observer.isStarted ? 3 : 1)) return null;
  return { ...claim, leaseUntil: now + GRACE_MS, reprieves: claim.reprieves + 1 };
}

/** Leases that are nearly due for it are renewed along with the one that is, in one commit. */
export function renew(claim: Claim, now: number): Claim {
  return claim.leaseUntil - now > RENEW_WITH_MS + 5 * SECOND
    ? claim
    : { ...claim, leaseUntil: now + LEASE_MS, reprieves: 0 };
}

/**
 * How long an owner whose store is failing may wait between tries. Until its lease ends, the others may not know of the
 * outage. After that they do, and give it a grace.
 */
export function longestSilenceMs(leaseUntil: number, now: number): number {
  if (leaseUntil === NEVER) return NEVER;
  return now < leaseUntil ? SECOND : GRACE_MS - 5 * SECOND;
}
