import { RENEW_WITH_MS } from '../runs/lease.js';
import { NEVER } from '../units.js';
import type { Outlook, PassParts } from './pass.js';

// When the next pass is needed, as the last pass and the directory of lanes tell it.

/** When there is next something that this instance could start. */
export function dueAt({ gates, session }: PassParts, outlook: Outlook): number {
  return Math.min(gates.dueAt(session.lanes), outlook.overlapAt);
}

/** For others' sake: to renew a lease, or to decide on a gap. */
export function dutyAt({ presence, host }: PassParts, outlook: Outlook): number {
  return Math.min(presence.checkAt, host.isManaged ? NEVER : outlook.ownLeaseAt - RENEW_WITH_MS);
}

/** To look at work that is out of reach now: another owner's claim, or a blocked lane. */
export function reviewAt({ gates, session }: PassParts, outlook: Outlook): number {
  return Math.min(outlook.otherLeaseAt, gates.retryAt(session.lanes));
}

/** For an instance that has no timer. A managed one renews nothing, and is woken in case it has died. */
export function wakeAt(parts: PassParts, outlook: Outlook): number {
  const ownAt = outlook.ownLeaseAt - (parts.host.isManaged ? 0 : RENEW_WITH_MS);
  return Math.min(dueAt(parts, outlook), reviewAt(parts, outlook), ownAt);
}
