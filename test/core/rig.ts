import {
  createScheduler,
  memoryStore,
  type Run,
  type SchedulerEvents,
  type SchedulerOptions,
  type Store,
} from 'misfire';
import { type TestClock, testClock } from 'misfire/testing';
import { onTestFinished } from 'vitest';

export const SECOND = 1000;
export const MINUTE = 60_000;
export const HOUR = 3_600_000;
export const DAY = 86_400_000;

/** A time on Monday 4 January 2027 in UTC, or any ISO time. */
export const at = (time: string) => Date.parse(time.includes('-') ? time : `2027-01-04T${time}Z`);
export const hhmm = (instant: number) => new Date(instant).toISOString().slice(11, 16);
export const iso = (instant: number) => new Date(instant).toISOString().slice(0, 16);

type Options = Partial<Omit<SchedulerOptions<unknown>, 'jobs' | 'clock'>> & {
  clock?: TestClock;
  jobs?: Record<string, (run: Run) => unknown>;
};

/** A scheduler at 09:00 that notes every run and event. `ok` succeeds, `fail` throws, and `wait` waits for `finish`. */
export function rig({ clock = testClock(at('09:00')), store = memoryStore(), jobs, ...options }: Options = {}) {
  const runs: Run[] = [];
  const waiting: (() => void)[] = [];
  const usual = {
    ok() {},
    fail() {
      throw new Error('It broke.');
    },
    wait: () => new Promise<void>((resolve) => waiting.push(resolve)),
  };
  const noted = Object.entries<(run: Run) => unknown>({ ...usual, ...jobs }).map(([name, job]) => [
    name,
    (run: Run) => (runs.push(run), job(run)),
  ]);
  const scheduler = createScheduler({
    ...options,
    clock,
    store,
    jobs: Object.fromEntries(noted) as Record<string, (run: Run) => unknown>,
  });
  const collect = <Event extends keyof SchedulerEvents>(event: Event) => {
    const payloads: SchedulerEvents[Event][] = [];
    scheduler.on(event, (payload) => payloads.push(payload));
    return payloads;
  };
  onTestFinished(() => scheduler.stop());
  return {
    scheduler,
    clock,
    store,
    runs,
    gaps: collect('gap'),
    misfires: collect('misfire'),
    ends: collect('attempt-end'),
    changes: collect('change'),
    errors: collect('error'),
    started: () => runs.map((run) => hhmm(run.startedAt)),
    scheduled: () => runs.map((run) => hhmm(run.scheduledAt)),
    ids: () => runs.map((run) => run.scheduleId),
    /** Lets the oldest waiting job return. */
    finish() {
      waiting.shift()?.();
      return clock.advance(0);
    },
  };
}

/** A way into `inner` that can fail, or freeze as a tab does, and that counts. */
export function tapped(inner: Store = memoryStore()) {
  const tap = {
    fault: undefined as Error | undefined,
    isDeaf: false,
    transactions: 0,
    commits: 0,
    rowsRead: 0,
    closes: 0,
    transact: (begin) =>
      inner.transact(function* () {
        tap.transactions++;
        if (tap.fault) throw tap.fault;
        const transaction = begin();
        let step = transaction.next();
        while (!step.done) {
          const results = yield step.value;
          tap.rowsRead += results.flat().length;
          step = transaction.next(results);
        }
        const { put, remove, notes } = step.value;
        if (put.length + remove.length + notes.length > 0) tap.commits++;
        return step.value;
      }),
    openChannel: (listener) => inner.openChannel(listener && ((ids) => tap.isDeaf || listener(ids))),
    close() {
      tap.closes++;
    },
  } satisfies Store & Record<string, unknown>;
  return tap as typeof tap & { isDeaf: boolean };
}

/** A view of `clock` whose timers can be held back, as those of a frozen or killed tab are. */
function freezable(clock: TestClock) {
  let held: (() => void)[] | undefined;
  return {
    ...clock,
    setTimer: (callback, delayMs) => clock.setTimer(() => (held ? held.push(callback) : callback()), delayMs),
    freeze: () => void (held = []),
    thaw() {
      const callbacks = held ?? [];
      held = undefined;
      for (const callback of callbacks) callback();
      return clock.advance(0);
    },
  } satisfies TestClock & Record<string, unknown>;
}

/** An instance on a shared store and clock that can stop dead. */
export function tab(clock: TestClock, shared: Store, options: Options = {}) {
  const view = freezable(clock);
  const store = tapped(shared);
  return {
    ...rig({ ...options, clock: view, store }),
    freeze() {
      store.isDeaf = true;
      view.freeze();
    },
    thaw() {
      store.isDeaf = false;
      return view.thaw();
    },
  };
}

/** Writes past the scheduler, as damage or another release would. */
export function tamper(
  store: Store,
  id: string,
  change: (row: object, meta: object) => { row?: object; meta?: unknown },
) {
  return store.transact(function* () {
    const [[old], [oldMeta]] = yield [
      { type: 'ids', ids: [id] },
      { type: 'note', key: 'meta' },
    ];
    const changed = change(old as object, oldMeta as object);
    return {
      put: changed.row ? [changed.row as never] : [],
      remove: [],
      notes: 'meta' in changed ? [['meta', changed.meta]] : [],
    };
  });
}
