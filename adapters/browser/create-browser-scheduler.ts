import type { Jobs } from '../../src/api/job.js';
import type { Scheduler, SharedOptions } from '../../src/api/scheduler.js';
import { systemClock } from '../../src/clock/system-clock.js';
import { readName } from '../../src/input/fields.js';
import { sharedScheduler } from '../../src/scheduler/create-scheduler.js';
import { checkOptions, readSettings } from '../../src/scheduler/settings.js';
import type { Store } from '../../src/store/store.js';
import { indexedDbStore } from '../indexeddb/indexeddb-store.js';
import { browserHost } from './browser-host.js';

export interface BrowserSchedulerOptions<J> extends SharedOptions<J> {
  /** Tabs and workers of one origin that use the same name share their schedules. */
  name: string;
  /** Default: `indexedDbStore(name)`. */
  store?: Store | undefined;
}

/**
 * A scheduler for a page, a dedicated worker or a service worker, with the conditions `online` and `visible`. It
 * touches nothing until one of its methods is called, so it may be created during server-side rendering.
 */
export function createBrowserScheduler<J extends Jobs<J>>(options: BrowserSchedulerOptions<J>): Scheduler<J> {
  checkOptions(options, 'name', 'store');
  const name = readName('name', options.name);
  const host = browserHost(name, options.clock ?? systemClock);
  return sharedScheduler(readSettings(options, options.store ?? indexedDbStore(name), host, systemClock));
}
