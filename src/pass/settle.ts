import type { AttemptEntry } from '../api/events.js';
import type { GapDetector } from '../clock/gap-detector.js';
import { messageOf, SchedulerError, show } from '../errors.js';
import type { Entry, Ledger } from '../ledger/ledger.js';
import { type Ending, entryOf, finish, interruption, release } from '../runs/finish.js';
import { renew, review } from '../runs/lease.js';
import type { Host } from '../scheduler/host.js';
import { type Claim, type ClaimedRun, isClaimed, type OpenRun, withRun } from '../schedules/record.js';
import type { Attempt, Attempts } from './attempts.js';
import type { Owners } from './owners.js';

export interface SettleParts {
  readonly host: Host;
  readonly attempts: Attempts;
  readonly owners: Owners;
  readonly detector: GapDetector;
}

/**
 * Deals with every claim in the store: records this instance's endings, renews its leases, and takes back the claims of
 * owners that are gone. Returns the attempts that are still going.
 */
export function settle(
  ledger: Ledger,
  running: readonly Entry[],
  parts: SettleParts,
  isStarted: boolean,
  notBefore: number,
): Attempt[] {
  const { attempts, host } = parts;
  const going: Attempt[] = [];
  const ended: (() => void)[] = [];
  for (const attempt of attempts.all) {
    const entry = ledger.get(attempt.record.id);
    const run = entry?.record.runs.find((open) => holdsToken(attempt, open)) as ClaimedRun | undefined;
    const { ending } = attempt;
    if (!entry || !run) {
      ended.push(() => disown(attempts, attempt, ledger.now));
    } else if (ending) {
      const logged = record(ledger, entry, run, ending, notBefore);
      // The schedule may have been given another job meanwhile.
      logged.job = attempt.plan.job;
      ended.push(() => attempts.announce(logged, ending));
    } else {
      going.push(attempt);
      if (!host.isManaged) reclaim(ledger, entry, run, renew(run.claim, ledger.now));
    }
  }
  ledger.effects.push(() => {
    attempts.all = [...going];
    for (const announce of ended) announce();
  });

  const goingIds = going.length > 0 ? new Set(going.map(({ run }) => `${run.id} ${run.attempt}`)) : undefined;
  for (const entry of running) {
    for (const run of entry.record.runs) {
      if (isClaimed(run) && !goingIds?.has(`${run.id} ${run.attempt}`))
        settleOther(ledger, entry, run, parts, isStarted);
    }
  }
  return going;
}

/** The run's id and the attempt's number are the token. Any later claim has a higher number. */
function holdsToken({ run }: Attempt, stored: OpenRun): boolean {
  return stored.id === run.id && stored.attempt === run.attempt && stored.claim !== null;
}

/** A claim with no attempt here. */
function settleOther(
  ledger: Ledger,
  entry: Entry,
  run: ClaimedRun,
  { owners, detector, host }: SettleParts,
  isStarted: boolean,
): void {
  const { owner } = run.claim;
  if (owners.isOwn(owner)) {
    ledger.update(entry, release(entry.record, run));
    return;
  }
  const claim = owners.isGone(owner)
    ? null
    : review(run.claim, { awakeForMs: detector.awakeForMs, isStarted }, ledger.now);
  if (claim) reclaim(ledger, entry, run, claim);
  else record(ledger, entry, run, interruption('its instance went away', !host.gaveNotice(owner)));
}

function reclaim(ledger: Ledger, entry: Entry, run: ClaimedRun, claim: Claim): void {
  if (claim !== run.claim)
    ledger.renew(entry, { ...entry.record, runs: withRun(entry.record, run, { ...run, claim }) });
}

function record(ledger: Ledger, entry: Entry, run: ClaimedRun, ending: Ending, notBefore?: number): AttemptEntry {
  const finished = finish(entry.record, entry.plan, run, ending, ledger.now);
  ledger.update(entry, finished.record, notBefore);
  ledger.log.push(finished.entry);
  if (finished.gaveUp) {
    const message = `A run of ${show(entry.record.id)} failed for good at attempt ${run.attempt}: ${messageOf(ending.value)}`;
    ledger.faults.push(new SchedulerError('run-failed', message, { cause: ending.value }));
  }
  return finished.entry;
}

/** An attempt whose claim is gone is aborted, and whatever it came to is refused. */
function disown(attempts: Attempts, attempt: Attempt, now: number): void {
  const isInterrupted = attempt.ending?.outcome === 'interrupted';
  const ending = isInterrupted ? (attempt.ending as Ending) : interruption('its run was taken over or removed', false);
  attempts.cutShort(attempt, ending);
  attempts.announce(entryOf(attempt.record.id, attempt.plan.job, attempt.run, ending, now, null), ending);
}
