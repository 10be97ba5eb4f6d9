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
    const { instanceId, detector, session, gates } = this.#parts;
    const { meta, now } = ledger;
    const alarmAt = this.#alarmAt;
    detector.absence = null;
    if (alarmAt === undefined || ledger.isBlank) return;

    const dueAt = gates.dueAt(meta.lanes.filter((head) => head.blockedAt === null));
    const neededAt = Math.max(Math.min(alarmAt, Math.max(dueAt, meta.seenAt)), meta.lastGap?.to ?? -NEVER);
    const deadClaims = running.flatMap(({ record }) =>
      record.runs.flatMap(({ claim }) => (claim && claim.owner !== instanceId ? claim.startedAt : [])),
    );
    const diedAt = deadClaims.length > 0 ? Math.max(meta.seenAt, ...deadClaims) : NEVER;
    const from =
      now - diedAt >= MIN_GAP_MS
        ? diedAt
        : now - neededAt >= this.#thresholdMs && deadClaims.length === 0
          ? neededAt
          : null;
    const gap: Gap | null = from === null ? null : { from, to: now, cause: 'restart' };
    if (gap) logGap(ledger, gap);
    ledger.effects.push(() => {
      if (this.#alarmAt === alarmAt) this.#alarmAt = undefined;
      if (gap) session.gaps.push({ ...gap });
    });
  }
}
