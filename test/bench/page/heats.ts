// What the benchmark does inside the page. Each heat resolves to its figure.
import { Cron } from 'croner';
import { createBrowserScheduler, indexedDbStore, localStorageStore, workerJobs } from 'misfire/browser';
import { timeBacklogs } from '../backlogs.js';
import { delay, range, timed } from '../measure.js';
import { fill, JOBS, storedSpec, timeMethods } from '../methods.js';
import { timePlainDrain, timeRawPuts } from './plain-queue.js';

const STORES = { IndexedDB: indexedDbStore, localStorage: localStorageStore };
const freshName = () => crypto.randomUUID();
const oneOffs = (count: number) => range(count).map((index) => ({ job: 'note', after: 0, data: { index } }));
const create = (name: string = freshName()) =>
  createBrowserScheduler({
    name,
    jobs: workerJobs(() => new Worker(new URL('./jobs.worker.ts', import.meta.url), { type: 'module' })),
  });

// A task is timed by the pause that it makes in a chain of messages, which also shows those under 50 ms.
async function longestTaskOf(work: () => Promise<unknown>): Promise<number> {
  const { port1, port2 } = new MessageChannel();
  let [longestMs, lastAt] = [0, performance.now()];
  port1.onmessage = () => {
    longestMs = Math.max(longestMs, performance.now() - lastAt);
    lastAt = performance.now();
    port2.postMessage(null);
  };
  port2.postMessage(null);
  await work();
  await delay(10);
  port1.close();
  return longestMs;
}

export type Measure = 'total' | 'longest task';
const measures = { total: timed, 'longest task': longestTaskOf };

let wokeAt: Promise<number>;
const counts = { timers: 0, transactions: 0 };

const heats = {
  async drain(count: number, measure: Measure) {
    const scheduler = create();
    await scheduler.scheduleMany(oneOffs(count));
    return measures[measure](scheduler.runDue).finally(scheduler.stop);
  },
  plainDrain: (count: number) =>
    timePlainDrain(
      freshName(),
      oneOffs(count).map((task, id) => ({ ...task, id })),
    ),

  async scheduleMany(count: number, measure: Measure) {
    const scheduler = create();
    const specs = range(count).map(storedSpec);
    await scheduler.runDue();
    return measures[measure](() => scheduler.scheduleMany(specs)).finally(scheduler.stop);
  },
  rawPuts: (count: number) => timeRawPuts(freshName(), range(count).map(storedSpec)),

  async fill(name: string, size: number) {
    const scheduler = createBrowserScheduler({ name, jobs: JOBS });
    await fill(scheduler, size).finally(scheduler.stop);
  },
  async firstRun(name: string) {
    const declarer = createBrowserScheduler({ name, jobs: JOBS });
    await declarer.schedule({ job: 'note', after: 0 }).finally(declarer.stop);
    const scheduler = create(name);
    const ended = new Promise((resolve) => scheduler.on('attempt-end', resolve));
    return timed(() => scheduler.start().then(() => ended)).finally(scheduler.stop);
  },

  /** Leaves a schedule waiting for the lid to be closed. */
  async doze(side: 'misfire' | 'croner') {
    const cron = `0 ${(new Date().getHours() + 3) % 24} * * *`;
    const scheduler = create();
    wokeAt = new Promise((resolve) => {
      if (side === 'croner') new Cron(cron, () => resolve(performance.now()));
      else scheduler.on('attempt-start', () => resolve(performance.now()));
    });
    if (side === 'misfire') await scheduler.schedule({ job: 'note', cron }).then(scheduler.start);
  },
  async wakeMs() {
    const openedAt = performance.now();
    return Math.max(0, (await wokeAt) - openedAt);
  },

  /** Leaves 10,000 schedules idling, and counts from then on. */
  async idle(side: 'misfire' | 'croner') {
    const setTimer = setTimeout;
    Object.assign(globalThis, {
      setTimeout: (run: () => void, ms: number) => setTimer(() => (counts.timers++, run()), ms),
    });
    const { transaction } = IDBDatabase.prototype;
    IDBDatabase.prototype.transaction = function (...args: Parameters<typeof transaction>) {
      counts.transactions++;
      return transaction.apply(this, args);
    };
    const scheduler = create();
    if (side === 'misfire') await fill(scheduler, 10_000).then(scheduler.start);
    else for (const index of range(10_000)) new Cron(storedSpec(index).cron as string, () => {});
  },
  counts: async () => ({ ...counts, visibility: document.visibilityState }),

  async methods(store: keyof typeof STORES, size: number) {
    localStorage.clear();
    const name = freshName();
    const scheduler = createBrowserScheduler({ name, jobs: JOBS, store: STORES[store](name) });
    return timeMethods(scheduler, size).finally(scheduler.stop);
  },
  backlogs: (store: keyof typeof STORES, count: number) =>
    timeBacklogs(() => (localStorage.clear(), STORES[store](freshName())), count),
};

export type Heats = typeof heats;
Object.assign(globalThis, { heats });
