import type { Gap } from '../api/events.js';
import { type GapDetector, MIN_GAP_MS } from '../clock/gap-detector.js';
import type { Entry, Ledger } from '../ledger/ledger.js';
import type { Host } from '../scheduler/host.js';
import type { Session } from '../scheduler/session.js';
import { DAY, NEVER, SECOND } from '../units.js';
import type { Gates } from './gates.js';

/** How often a started instance notes that it is alive, and looks for what a lost hint would have told it. */
export const HEARTBEAT_MS = 30 * SECOND;
/** A hidden tab's heartbeat may be a tick late. */
const SILENCE_MS = HEARTBEAT_MS + 15 * SECOND;
/** How long an instance that may be alive has to deny a gap. */
const DENIAL_MS = SECOND;

/** Finds the gaps of a store, in the course of passes. */
export interface Presence {
  /** When it needs a pass to come to a decision. */
  readonly checkAt: number;
  mark(ledger: Ledger, isStarted: boolean, running: readonly Entry[]): void;
  /** The instance vouches for nothing before its next pass: it has stopped, or an alarm set for `alarmAt` woke it. */
  reset(alarmAt?: number): void;
}

export interface PresenceParts {
  readonly instanceId: string;
  readonly host: Host;
  readonly detector: GapDetector;
  readonly session: Session;
  readonly gates: Gates;
}

export function logGap(ledger: Ledger, gap: Gap): void {
  const { meta } = ledger;
  const { leap } = meta;
  ledger.log.push({ type: 'gap', ...gap });
  ledger.metaChanged = true;
  meta.lastGap = gap;
  if (!leap || gap.to - gap.from >= leap.to - leap.from || gap.from - leap.to > 7 * DAY) meta.leap = gap;
}

/**
 * For instances that share a store. One that was away cannot tell from a heartbeat half a minute old whether another
 * is alive. So it notes its suspicion and sends a hint, and any instance that was awake all along strikes it out.
 */
export class SharedPresence implements Presence {
  checkAt = NEVER;

  readonly #parts: PresenceParts;
  /** When this instance last arrived or woke. */
  #presentSince: number | undefined;
  /** The start of its last absence, until a gap in that absence has been raised. */
  #awayFrom = NEVER;

  constructor(parts: PresenceParts) {
    this.#parts = parts;
  }

  reset(): void {
    this.#presentSince = undefined;
  }

  mark(ledger: Ledger, isStarted: boolean): void {
    const { instanceId, host, detector, session } = this.#parts;
    const { meta, now } = ledger;
    const { absence } = detector;
    const { suspectedGap, aliveAt } = meta;
    const isNew = this.#presentSince === undefined;
    const isBack = isNew || absence !== null;
    const presentSince = isBack ? now : Math.min(now, this.#presentSince ?? now);
    const others = meta.watchers.filter(([id, at]) => id !== instanceId && now - at < SILENCE_MS);
    const beatAt = meta.watchers.find(([id]) => id === instanceId)?.[1];
    let awayFrom = isBack ? (isNew ? (aliveAt ?? now) : (absence?.from ?? now)) : this.#awayFrom;

    if (suspectedGap) {
      const isDenied = (isStarted || beatAt !== undefined) && presentSince <= suspectedGap.from;
      if (isDenied || now - suspectedGap.to >= DENIAL_MS) {
        meta.suspectedGap = null;
        ledger.metaChanged = true;
        if (!isDenied) logGap(ledger, suspectedGap);
      }
    }
    const from = isBack && aliveAt !== null ? Math.max(awayFrom, aliveAt, Math.min(now, host.lastNoticeAt())) : now;
    if (now - from >= MIN_GAP_MS) {
      const gap: Gap = { from, to: now, cause: isNew ? 'restart' : 'suspend' };
      if (others.length === 0) {
        logGap(ledger, gap);
      } else {
        meta.suspectedGap = gap;
        ledger.effects.push(() => session.hint([]));
      }
    }

    const isOutdated = isStarted
      ? isBack || now - (beatAt ?? -NEVER) >= HEARTBEAT_MS
      : beatAt !== undefined || now - (aliveAt ?? -NEVER) >= SECOND;
    ledger.metaChanged ||= isOutdated && (isStarted || !ledger.isBlank);
    meta.aliveAt = now;
    meta.watchers = isStarted ? [...others, [instanceId, now]] : others;

    // Every instance that was away raises the gap, though only one of them logged it.
    const gap = meta.lastGap && meta.lastGap.to > awayFrom ? meta.lastGap : null;
    if (gap || !meta.suspectedGap) awayFrom = NEVER;
    ledger.effects.push(() => {
      if (detector.absence === absence) detector.absence = null;
      if (gap) session.gaps.push({ ...gap });
      this.#presentSince = presentSince;
      this.#awayFrom = awayFrom;
      this.checkAt = (meta.suspectedGap?.to ?? NEVER) + DENIAL_MS;
    });
  }
}
