import type { Gap } from '../api/events.js';
import { MIN_GAP_MS } from '../clock/gap-detector.js';
import type { Entry, Ledger } from '../ledger/ledger.js';
import { NEVER } from '../units.js';
import { logGap, type Presence, type PresenceParts } from './presence.js';

/** For an instance that sleeps between alarms as a matter of course. It was down only if it was needed and not there. */
export class AlarmPresence implements Presence {
  readonly checkAt = NEVER;

  readonly #parts: PresenceParts;
  readonly #thresholdMs: number;
  /** When the alarm that woke the instance was set for. `undefined` once the waking has been looked at. */
  #alarmAt: number | undefined = NEVER;

  constructor(parts: PresenceParts, thresholdMs: number) {
    this.#parts = parts;
    this.#thresholdMs = Math.max(thresholdMs, MIN_GAP_MS);
  }

  reset(alarmAt = NEVER): void {
    this.#alarmAt = alarmAt;
  }

  mark(ledger: Ledger, _isStarted: boolean, running: readonly Entry[]): void {
    const { detector, session } = this.#parts;
    const alarmAt = this.#alarmAt;
    detector.absence = null;
    const gap = alarmAt === undefined || ledger.isBlank ? null : this.#gapBefore(ledger, alarmAt, running);
    if (gap) logGap(ledger, gap);
    // It rides on whatever the pass writes, so an idle object writes nothing for it.
    ledger.meta.aliveAt = ledger.now;
    ledger.effects.push(() => {
      if (this.#alarmAt === alarmAt) this.#alarmAt = undefined;
      if (gap) session.gaps.push({ ...gap });
    });
  }

  #gapBefore({ meta, now }: Ledger, alarmAt: number, running: readonly Entry[]): Gap | null {
    const { instanceId, gates } = this.#parts;
    // Only a pass shows that the scheduler was there. `seenAt` also moves with a call from the new constructor.
    const aliveAt = meta.aliveAt ?? -NEVER;
    const deadClaims = running.flatMap(({ record }) =>
      record.runs.flatMap(({ claim }) => (claim && claim.owner !== instanceId ? claim.startedAt : [])),
    );
    if (deadClaims.length > 0) return gapOf(Math.max(aliveAt, ...deadClaims), now, MIN_GAP_MS);
    // If the alarm was lost, the lanes tell when it should have rung: not before their rows were written.
    const dueAt = Math.max(gates.dueAt(meta.lanes.filter((head) => head.blockedAt === null)), meta.seenAt);
    return gapOf(Math.max(aliveAt, Math.min(alarmAt, dueAt)), now, this.#thresholdMs);
  }
}

function gapOf(from: number, to: number, leastMs: number): Gap | null {
  return to - from >= leastMs ? { from, to, cause: 'restart' } : null;
}
