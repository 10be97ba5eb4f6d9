import { createScheduler, type Schedule, type SchedulerError } from 'misfire';
import { testClock } from 'misfire/testing';
import { MANUAL, Referee } from './referee.js';
import { Origin, Tab } from './tab.js';
import { World } from './world.js';

const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];
const PERIODS = 12;

/** One seed: some minutes of everything going wrong, then calm, in which all work has to complete. */
class Simulation {
  readonly world: World;
  readonly origin: Origin;
  readonly referee: Referee;
  readonly #startAt: number;
  /** The one-offs whose `schedule` resolved. */
  readonly #acknowledged: string[] = [];
  readonly #unanswered = new Set<{ tab: Tab; what: string }>();
  /** For each id, how many calls that could make it run were made, and how many of those are under way. */
  readonly #revivals = new Map<string, { made: number; open: number }>();
  #wasCorrected = false;

  constructor(seed: number) {
    this.world = new World(seed);
    this.origin = new Origin(this.world);
    this.referee = new Referee(this.origin);
    this.#startAt = this.world.now;
  }

  async run() {
    const { world, origin } = this;
    const foreign = { jobs: { alien() {}, work() {} }, conditions: { never: () => false } };
    await createScheduler({ ...foreign, store: origin.store, clock: testClock(world.now) }).scheduleMany([
      { id: 'alien', job: 'alien', every: '1s' },
      { id: 'blocked', job: 'work', every: '1s', requires: ['never'] },
      { id: 'damaged', job: 'work', after: '1m', timeout: '30s' },
    ]);
    for (let count = world.upTo(2); count >= 0; count--) this.#open();
    const paceMs = world.pick(500, 5 * SECOND, 30 * SECOND);
    for (let step = 0; step < 50; step++) {
      const tab = world.pick(...this.#living.filter(({ held }) => !held));
      if (!tab || world.chance(0.35)) this.#mishap();
      else this.#use(tab);
      await world.pass(world.upTo(paceMs));
    }
    await this.#calm();
  }

  get #living() {
    return this.referee.tabs.filter(({ isDead }) => !isDead);
  }

  /** A tab opens, and declares what every launch of the app declares. */
  #open() {
    const tab = new Tab(`tab${this.referee.tabs.length}`, this.origin, this.referee);
    this.referee.tabs.push(tab);
    const spec = {
      id: 'periods',
      job: 'work',
      every: '20s',
      startAt: this.#startAt,
      count: PERIODS,
      misfire: 'run-all',
      timeout: '90s',
    } as const;
    this.#call(tab, 'declares', tab.scheduler.schedule({ ...spec, retry: { maxDelay: '20s' } }));
    if (this.origin.isCalm || this.world.chance(0.8)) this.#start(tab);
    return tab;
  }

  #start(tab: Tab) {
    if (!tab.isStarted) tab.disturb();
    tab.isStarted = true;
    this.#call(tab, 'starts', tab.scheduler.start());
  }

  #call(tab: Tab, what: string, promise: Promise<unknown>, onDone?: (isCommitted: boolean) => void) {
    const call = { tab, what };
    this.world.note(`${tab.name} ${what}`);
    this.#unanswered.add(call);
    void promise
      .then(
        () => onDone?.(true),
        ({ message }: SchedulerError) => {
          this.referee.check(
            /commit failed|is not a schedule|restarts the timetable/.test(message),
            'faults',
            `${what}: ${message}`,
          );
          onDone?.(false);
        },
      )
      .finally(() => this.#unanswered.delete(call));
  }

  #use(tab: Tab) {
    const { world, referee } = this;
    const { scheduler } = tab;
    const id = `any${world.upTo(3)}`;
    const revivals = this.#revivals.get(id) ?? { made: 0, open: 0 };
    this.#revivals.set(id, revivals);
    const revive = (what: string, promise: Promise<unknown>) => {
      revivals.made++;
      revivals.open++;
      referee.silenced.delete(id);
      this.#call(tab, `${what} ${id}`, promise, () => revivals.open--);
    };
    const silence = (what: string, promise: Promise<unknown>) => {
      const made = revivals.open === 0 ? revivals.made : -1;
      this.#call(tab, `${what} ${id}`, promise, (isCommitted) => {
        if (isCommitted && made === revivals.made)
          referee.silenced.set(id, { tab, tokens: new Set(referee.committed) });
      });
    };
    const addOneOff = () => {
      const spec = { ...this.#options(tab), id: `once${world.trace.length}`, after: world.upTo(30 * SECOND) };
      this.#call(
        tab,
        `schedules ${spec.id}`,
        scheduler.schedule(spec),
        (isCommitted) => isCommitted && this.#acknowledged.push(spec.id),
      );
    };
    const declare = () =>
      revive('schedules', scheduler.schedule({ ...this.#options(tab), ...this.#anything(), id } as never));
    const stop = () => {
      tab.isStarted = false;
      tab.disturb();
      this.#call(tab, 'stops', scheduler.stop());
    };
    world.pick(
      addOneOff,
      addOneOff,
      addOneOff,
      declare,
      declare,
      () => silence('pauses', scheduler.pause(id)),
      () => silence('unschedules', scheduler.unschedule(id)),
      () => revive('resumes', scheduler.resume(id, { misfire: world.pick(undefined, 'run-once') })),
      () => this.#call(tab, `runs ${id} now`, scheduler.runNow(id, { scheduledAt: MANUAL })),
      () => this.#call(tab, 'runs what is due', scheduler.runDue()),
      () => this.#start(tab),
      world.pick(stop, () => this.#call(tab, 'lists', scheduler.list())),
    )();
  }

  #options({ isOld }: Tab) {
    const { world } = this;
    return {
      job: isOld ? 'work' : world.pick('work', 'added'),
      timeout: world.pick('5s', '90s'),
      retry: { attempts: world.pick(1, 3), delay: '3s' },
      priority: world.pick(0, 0, 1, -1),
      jitter: world.pick(0, 0, 5000),
      requires: world.pick([], [], ['online']),
    };
  }

  #anything() {
    const { world } = this;
    return {
      ...world.pick<object>({ after: '2s' }, { every: '7s' }, { every: '30s', count: 4 }, { cron: '*/20 * * * * *' }),
      misfire: world.pick(undefined, 'run-all', 'run-once', 'skip', 'next-with-remaining-count'),
      expireAfter: '2m',
      overlap: world.pick('wait', 'allow'),
      recover: world.chance(0.8),
      ifExists: world.pick(undefined, undefined, 'keep', 'replace'),
    };
  }

  #mishap() {
    const { world, origin } = this;
    const tab = world.pick(...this.#living);
    const jump = (ms: number) => {
      world.note(`the clock moves by ${ms}`);
      world.wallOffset += ms;
      world.disturbedAtMs = world.awakeMs;
      this.#wasCorrected ||= ms < -2 * HOUR;
    };
    const lasting = (longestMs: number, end: () => void) =>
      world.after(world.upTo(longestMs), undefined, () => {
        tab.disturb();
        end();
      });
    const freeze = () => {
      tab.leave('freezes', world.chance(0.5));
      lasting(2 * MINUTE, () => world.thaw(tab));
    };
    const breakStore = () => {
      world.note(`${tab.name} loses its store`);
      tab.hasBrokenStore = true;
      lasting(MINUTE, () => (tab.hasBrokenStore = false));
    };
    if (!tab || (this.#living.length < 4 && world.chance(0.2))) return void this.#open();
    world.pick<() => unknown>(
      freeze,
      breakStore,
      () => tab.leave('dies', world.chance(0.5)),
      () => (tab.crashAt = world.pick('before a commit', 'after a commit')),
      () => jump(world.pick(3 * SECOND, MINUTE, 8 * HOUR)),
      () => jump(world.pick(8 * HOUR, -10 * SECOND, -20 * MINUTE, -5 * HOUR)),
      () => (origin.isOnline = !origin.isOnline),
      () => world.chance(0.2) && this.#rewrite('damaged', (row) => row && { ...row, nextAt: 'never' }),
    )();
  }

  #rewrite(id: string, change: (row: object | undefined) => object | undefined) {
    return this.origin.store.transact(function* () {
      const [[old]] = yield [{ type: 'ids', ids: [id] }];
      const row = change(old as object);
      return { put: row ? [row as never] : [], remove: [], notes: [] };
    });
  }

  async #answer<Value>(promise: Promise<Value>) {
    const settled = promise.then(
      (value) => value,
      (error: unknown) => error as Value,
    );
    await this.world.pass(SECOND);
    return Promise.race([settled, Promise.reject(new Error('A call hangs.'))]);
  }

  async #calm() {
    const { world, origin, referee } = this;
    const check = referee.check.bind(referee);
    world.note('calm');
    origin.isCalm = true;
    origin.isOnline = true;
    for (const tab of this.#living) {
      if (tab.held || tab.hasBrokenStore) tab.disturb();
      Object.assign(tab, { hasBrokenStore: false, crashAt: undefined });
      world.thaw(tab);
    }
    const { scheduler } = this.#open();
    await world.pass(20 * SECOND);
    for (const id of this.#revivals.keys()) await this.#answer(scheduler.unschedule(id));
    // A clock that went back leaves fixed times ahead.
    world.wallOffset += 100 * HOUR;
    world.disturbedAtMs = world.awakeMs;

    let schedules: Schedule[] = [];
    const active = () =>
      schedules
        .filter(({ state }) => state === 'active')
        .map(({ id }) => id)
        .join();
    for (let minutes = 0; minutes < 15 && active() !== 'alien,blocked'; minutes++) {
      await world.pass(MINUTE);
      schedules = await this.#answer(scheduler.list());
    }
    check(active() === 'alien,blocked', 'completion', `still active: ${active()}`);

    for (const tab of this.#living) tab.transactions = 0;
    await world.pass(2 * MINUTE);
    for (const { name, transactions } of this.#living)
      check(transactions < 25, 'no spinning', `${name} made ${transactions} transactions`);
    for (const { tab, what } of this.#unanswered)
      check(tab.isDead, 'completion', `${tab.name} ${what}, and got no answer`);
    await this.#audit(schedules, await this.#answer(scheduler.history()));
  }

  async #audit(schedules: Schedule[], history: Parameters<Referee['checkHistory']>[0]) {
    const { referee, origin } = this;
    const check = referee.check.bind(referee);
    referee.checkHistory(history);
    const lastAttempts = history.filter((entry) => entry.type === 'attempt').filter(({ retryAt }) => retryAt === null);
    for (const id of this.#acknowledged) {
      check(
        schedules.some((schedule) => schedule.id === id),
        'never lost',
        `${id} is gone`,
      );
      check(
        lastAttempts.filter(({ scheduleId }) => scheduleId === id).length === 1,
        'never lost',
        `${id} did not end exactly once`,
      );
    }
    const periods = lastAttempts
      .filter(({ scheduleId }) => scheduleId === 'periods')
      .map(({ scheduledAt }) => scheduledAt)
      .reverse();
    const isInOrder = this.#wasCorrected || periods.every((at, index) => at === this.#startAt + index * 20 * SECOND);
    check(
      periods.length === PERIODS && isInOrder,
      'never lost',
      `the periods were ${periods.map((at) => at - this.#startAt).join()}`,
    );

    const newer = { format: 2 };
    const setFormat = (write: boolean) =>
      origin.store.transact(function* () {
        const [[meta]] = yield [{ type: 'note', key: 'meta' }];
        check(write || meta === newer, 'newer format', 'it was overwritten');
        return { put: [], remove: [], notes: [['meta', newer]] };
      });
    await setFormat(true);
    await this.world.pass(45 * SECOND);
    await setFormat(false);
  }
}

/** Runs one seed. The same seed always gives the same trace. */
export async function simulate(seed: number) {
  const simulation = new Simulation(seed);
  const { world, referee } = simulation;
  const { random } = Math;
  Math.random = world.random;
  crypto.getRandomValues = (array) => (array as unknown as Uint32Array).map(() => world.upTo(2 ** 32 - 1)) as never;
  try {
    await simulation.run();
  } catch (error) {
    referee.check(false, 'completion', String(error));
  } finally {
    Math.random = random;
    delete (crypto as Partial<typeof crypto>).getRandomValues;
  }
  return { violations: referee.violations, trace: world.trace, runs: referee.starts.size };
}
