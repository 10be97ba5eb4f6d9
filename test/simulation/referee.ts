import type { HistoryEntry, Run, SchedulerError, Writes } from 'misfire';
import type { ScheduleRecord } from '../../src/schedules/record.js';
import type { Origin, Tab } from './tab.js';

/** The `scheduledAt` that marks a run of `runNow`. */
export const MANUAL = 1;

interface Start {
  readonly tab: Tab;
  readonly run: Run;
  readonly atMs: number;
  /** Whether the job returned, or threw. */
  succeeded: boolean | undefined;
}

const tokenOf = ({ id, attempt }: { id: string; attempt: number }) => `${id} #${attempt}`;

/** Watches every start, and notes each promise that is broken. */
export class Referee {
  readonly violations: string[] = [];
  readonly tabs: Tab[] = [];
  /** The starts of each run, by its id. */
  readonly starts = new Map<string, Start[]>();
  /** Schedules that are paused or removed for certain: by whom, and what had been claimed by then. */
  readonly silenced = new Map<string, { tab: Tab; tokens: Set<string> }>();
  /** Every claim that was ever committed. */
  readonly committed = new Set<string>();

  readonly #origin: Origin;
  readonly #unknownJobs = new Set<string>();
  readonly #runIds = new Set<string>();
  #going: Start[] = [];

  constructor(origin: Origin) {
    this.#origin = origin;
  }

  check(holds: boolean, promise: string, what: string) {
    if (holds) return;
    this.violations.push(`${promise}: ${what}`);
    this.#origin.world.note(`BROKEN ${promise}: ${what}`);
  }

  /** The claims that the store holds for a schedule. */
  #claims(id: string): string[] {
    let record: ScheduleRecord | undefined;
    void this.#origin.store.transact(function* () {
      [[record]] = (yield [{ type: 'ids', ids: [id] }]) as ScheduleRecord[][];
      return { put: [], remove: [], notes: [] };
    });
    return record?.runs.filter(({ claim }) => claim).map(tokenOf) ?? [];
  }

  onCommit({ put }: Writes) {
    for (const run of (put as ScheduleRecord[]).flatMap(({ runs }) => runs)) {
      if (run.claim) this.committed.add(tokenOf(run));
      const isNew = this.#runIds.size < this.#runIds.add(run.id).size;
      this.check(!isNew || run.scheduledAt <= this.#origin.world.now, 'on time', `${run.id} was claimed early`);
    }
  }

  /** Returns the function to call when the job ends. */
  onStart(tab: Tab, run: Run) {
    const { world } = this.#origin;
    const { scheduleId } = run;
    const token = tokenOf(run);
    const start: Start = { tab, run, atMs: world.awakeMs, succeeded: undefined };
    const earlier = this.starts.get(run.id) ?? [];
    world.note(`${tab.name} starts ${scheduleId} ${token}`);
    this.#going = this.#going.filter(
      (other) => other.succeeded === undefined && !other.run.signal.aborted && !other.tab.isDead,
    );

    this.check(!earlier.some((other) => other.run.attempt === run.attempt), 'once', `${token} started twice`);
    this.check(
      earlier.every((other) => other.run.scheduledAt === run.scheduledAt),
      'once',
      `${token} changed its time`,
    );
    this.check(
      this.#going.filter((other) => other.tab === tab).length < tab.concurrency,
      'slots',
      `${tab.name} runs too many`,
    );
    this.check(scheduleId !== 'blocked', 'blocked', 'it ran');
    for (const other of earlier.slice(-1)) {
      const hasFailed = other.succeeded === false || other.run.signal.reason?.code === 'timed-out';
      this.check(hasFailed || this.#isExcused(other), 'once', `${token} started though its owner was well`);
    }
    if (!scheduleId.startsWith('any')) {
      const rival = this.#going.find((other) => other.run.scheduleId === scheduleId && !this.#isExcused(other));
      this.check(!rival, 'overlap', `${token} started beside another run`);
    }
    const silence = this.silenced.get(scheduleId);
    if (silence && run.scheduledAt !== MANUAL) {
      this.check(
        silence.tab !== tab && silence.tokens.has(token),
        'pause',
        `${token} started after a pause or a removal`,
      );
    }

    this.starts.set(run.id, [...earlier, start]);
    this.#going.push(start);
    return (succeeded: boolean) => void (start.succeeded = succeeded);
  }

  /** If another tab stays well, the claims of this one must be gone in time. */
  onLeave(tab: Tab) {
    const { world, hasLocks, losesHints } = this.#origin;
    const leftAtMs = world.awakeMs;
    const runs = this.#going.filter((start) => start.tab === tab).map(({ run }) => run);
    const withinMs = tab.isDead && hasLocks && !losesHints ? 2000 : 60_000;
    world.after(withinMs, undefined, () => {
      const isWell = (other: Tab) =>
        other.isStarted &&
        !other.isDead &&
        !other.held &&
        !other.hasBrokenStore &&
        other.disturbedAtMs < leftAtMs - 60_000;
      const isAway = tab.disturbedAtMs === leftAtMs && (tab.isDead || tab.held);
      if (!isAway || world.disturbedAtMs >= leftAtMs - 20_000 || !this.tabs.some(isWell)) return;
      for (const run of runs)
        this.check(
          !this.#claims(run.scheduleId).includes(tokenOf(run)),
          'takeover',
          `${tokenOf(run)} is still claimed`,
        );
    });
  }

  onError(tab: Tab, { code, message }: SchedulerError) {
    this.#origin.world.note(`${tab.name} raises ${code}`);
    if (code === 'unknown-job') {
      this.check(!this.#unknownJobs.has(tab.name + message), 'unknown job', `${tab.name} raised it twice`);
      this.#unknownJobs.add(tab.name + message);
    } else {
      this.check(
        /^run-failed|commit failed|damaged-record.*"damaged"|^newer-format/.test(`${code} ${message}`),
        'faults',
        message,
      );
    }
  }

  /** Each outcome is recorded once, and is that of the attempt which held the claim. */
  checkHistory(history: HistoryEntry[]) {
    const recorded = new Set<string>();
    for (const entry of history) {
      if (entry.type !== 'attempt') continue;
      const token = tokenOf(entry);
      const starts = this.starts.get(entry.id) ?? [];
      this.check(!recorded.has(token), 'outcome', `${token} was recorded twice`);
      recorded.add(token);
      if (entry.outcome !== 'succeeded') continue;
      this.check(
        starts.some(({ run, succeeded }) => run.attempt === entry.attempt && succeeded),
        'outcome',
        `${token} never succeeded`,
      );
      this.check(
        starts.every(({ run }) => run.attempt <= entry.attempt),
        'outcome',
        `${token} was superseded`,
      );
    }
  }

  /** Whether its tab died, froze, stopped or lost its store since about when it claimed. A sleep is no excuse. */
  #isExcused({ tab, atMs }: Start) {
    return tab.isDead || tab.held !== undefined || tab.disturbedAtMs >= atMs - 50;
  }
}
