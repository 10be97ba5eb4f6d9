import type { Gap, HistoryEntry, Scheduler } from 'misfire';
import { createBrowserScheduler, indexedDbStore, localStorageStore, workerJobs } from 'misfire/browser';
import { MINUTE } from '../format.js';
import { type Recording, recordingOf } from '../timeline/story.js';
import type { jobs } from './jobs.worker.js';
import { inLaneOrder, standardLanes } from './lanes.js';
import { noteStart, withTabs } from './tabs.js';

const STORES = { indexeddb: indexedDbStore, localstorage: localStorageStore };

export type StoreName = keyof typeof STORES;

export interface Listeners {
  change(): void;
  gap(gap: Gap): void;
  error(error: unknown): void;
}

/** The real thing: a scheduler on one of the browser's stores, with its jobs in a worker. */
export class LiveScheduler {
  readonly scheduler: Scheduler<typeof jobs>;
  #worker: Worker | undefined;
  #history: HistoryEntry[] = [];

  constructor(storeName: StoreName, tab: string, listeners: Listeners) {
    const name = `misfire-demo-${storeName}`;
    this.scheduler = createBrowserScheduler({
      name,
      store: STORES[storeName](name),
      jobs: workerJobs<typeof jobs>(() => {
        this.#worker = new Worker(new URL('./jobs.worker.ts', import.meta.url), { type: 'module' });
        return this.#worker;
      }),
      historyLimit: 500,
    });
    this.scheduler.on('attempt-start', (start) => noteStart(tab, start));
    for (const event of ['change', 'gap', 'attempt-start'] as const) this.scheduler.on(event, listeners.change);
    this.scheduler.on('gap', listeners.gap);
    this.scheduler.on('error', listeners.error);
  }

  async start(): Promise<void> {
    await Promise.all([this.scheduler.scheduleMany(standardLanes()), this.scheduler.start()]);
  }

  killWorker(): void {
    this.#worker?.terminate();
  }

  async read(): Promise<Recording> {
    const [schedules, recent] = await Promise.all([this.scheduler.list(), this.scheduler.history()]);
    // What was recorded before the clock went back would be drawn on top of what has happened since.
    const turn = recent.findIndex((entry) => entry.type === 'gap' && entry.cause === 'clock-back');
    this.#history = turn < 0 ? keepingLastGap(recent, this.#history) : recent.slice(0, turn + 1);
    return withTabs(recordingOf(inLaneOrder(schedules), this.#history));
  }
}

/** History fills in a few minutes, and a visitor may take longer than that to come back to this tab after waking. */
function keepingLastGap(recent: HistoryEntry[], before: HistoryEntry[]): HistoryEntry[] {
  const gap = before.find((entry) => entry.type === 'gap');
  const oldest = recent.at(-1);
  if (!gap || !oldest) return recent;
  const until = Math.min(timeOf(oldest), gap.to + MINUTE);
  const known = new Set(recent.filter((entry) => timeOf(entry) <= until).map((entry) => JSON.stringify(entry)));
  const isKept = (entry: HistoryEntry): boolean =>
    timeOf(entry) >= gap.from - MINUTE && timeOf(entry) <= until && !known.has(JSON.stringify(entry));
  return [...recent, ...before.filter(isKept)];
}

function timeOf(entry: HistoryEntry): number {
  return entry.type === 'attempt' ? entry.endedAt : entry.type === 'gap' ? entry.to : entry.foundAt;
}
