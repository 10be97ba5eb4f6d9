import type { Jobs } from '../api/job.js';
import type { Scheduler, SchedulerOptions } from '../api/scheduler.js';
import { systemClock } from '../clock/system-clock.js';
import { refuse } from '../errors.js';
import { readObject } from '../input/fields.js';
import { SharedPresence } from '../pass/presence.js';
import { orNull } from '../units.js';
import { pause, resume, runNow, unschedule } from './controlling.js';
import { schedule, scheduleMany } from './declaring.js';
import { Engine } from './engine.js';
import { plainHost } from './host.js';
import { get, history, list } from './reading.js';
import { checkOptions, readSettings, type Settings } from './settings.js';

/** A scheduler on any store. It touches nothing until one of its methods is called. */
export function createScheduler<J extends Jobs<J>>(options: SchedulerOptions<J>): Scheduler<J> {
  checkOptions(options, 'store');
  return sharedScheduler(readSettings(options, options.store, plainHost, systemClock));
}

/** One of any number of instances on a store. */
export function sharedScheduler<J>(settings: Settings): Scheduler<J> {
  return methodsOf(new Engine(settings, (parts) => new SharedPresence(parts)));
}

/** The methods need no `this`, so they can be passed around. */
export function methodsOf<J>(engine: Engine): Scheduler<J> {
  // Bad input rejects like any other fault.
  const method =
    <Value>(run: (engine: Engine, first: unknown, second: unknown) => Promise<Value>) =>
    (first?: unknown, second?: unknown): Promise<Value> => {
      try {
        return run(engine, first, second);
      } catch (error) {
        return Promise.reject(error);
      }
    };
  const methods: Scheduler = {
    schedule: method(schedule) as Scheduler['schedule'],
    scheduleMany: method(scheduleMany),
    unschedule: method(unschedule),
    pause: method(pause),
    resume: method(resume),
    runNow: method(runNow),
    get: method(get),
    list: method(list),
    history: method(history),
    start: () => engine.start(),
    stop: () => engine.stop(),
    runDue: method(runDue),
    on(event, listener) {
      const unsubscribe = engine.parts.emitter.on(event, listener);
      engine.rest();
      return () => {
        unsubscribe();
        engine.rest();
      };
    },
  };
  return methods as unknown as Scheduler<J>;
}

async function runDue(engine: Engine, options: unknown = {}): Promise<{ wakeAt: number | null }> {
  const signal = readObject('options', options, ['signal']).signal as AbortSignal | undefined;
  if (signal !== undefined && typeof signal?.aborted !== 'boolean')
    refuse('signal', signal, 'is not allowed. Give an AbortSignal.');
  return { wakeAt: orNull(await engine.runDue({ signal })) };
}
