import type { SharedOptions } from '../api/scheduler.js';
import type { Clock } from '../clock/clock.js';
import { refuse } from '../errors.js';
import { readCount, readFunctions, readObject } from '../input/fields.js';
import { type Runner, runnerFor } from '../runs/runner.js';
import { type Limits, readThreshold } from '../schedules/plan.js';
import type { Store } from '../store/store.js';
import type { Host } from './host.js';

/** A factory's options, checked, with what its runtime adds. */
export interface Settings {
  readonly store: Store;
  readonly host: Host;
  readonly clock: Clock;
  readonly runner: Runner;
  readonly concurrency: number;
  readonly historyLimit: number;
  readonly conditions: ReadonlyMap<string, () => unknown>;
  readonly limits: Limits;
}

const SHARED_FIELDS = ['jobs', 'concurrency', 'misfireThreshold', 'conditions', 'historyLimit', 'clock'];

/** Refuses any option that is neither shared nor one of the factory's `own`. */
export function checkOptions(options: unknown, ...own: string[]): void {
  readObject('options', options, [...own, ...SHARED_FIELDS]);
}

export function readSettings<J>(options: SharedOptions<J>, store: Store, host: Host, usualClock: Clock): Settings {
  const { jobs, concurrency = 10, historyLimit = 100, misfireThreshold, conditions = {}, clock = usualClock } = options;
  if (typeof store?.transact !== 'function') refuse('store', store, 'is not a store. Give one, like memoryStore().');
  if (typeof clock?.setTimer !== 'function') refuse('clock', clock, 'is not a clock. Give testClock(...), or none.');
  return {
    store,
    host,
    clock,
    runner: runnerFor(jobs),
    concurrency: readCount('concurrency', concurrency, 1),
    historyLimit: readCount('historyLimit', historyLimit, 0),
    conditions: new Map([
      ...Object.entries(host.conditions),
      ...readFunctions<() => unknown>('conditions', conditions),
    ]),
    limits: {
      thresholdMs: misfireThreshold === undefined ? undefined : readThreshold(misfireThreshold),
      defaultThresholdMs: host.defaultThresholdMs,
      maxTimeoutMs: host.maxTimeoutMs,
    },
  };
}
