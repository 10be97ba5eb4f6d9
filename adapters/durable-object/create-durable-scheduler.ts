import type { Jobs } from '../../src/api/job.js';
import type { Scheduler, SharedOptions } from '../../src/api/scheduler.js';
import type { Clock } from '../../src/clock/clock.js';
import { systemClock } from '../../src/clock/system-clock.js';
import { refuse, storeFailed } from '../../src/errors.js';
import { AlarmPresence } from '../../src/pass/alarm-presence.js';
import { methodsOf } from '../../src/scheduler/create-scheduler.js';
import { Engine } from '../../src/scheduler/engine.js';
import { type Host, plainHost } from '../../src/scheduler/host.js';
import { checkOptions, readSettings } from '../../src/scheduler/settings.js';
import { MINUTE, NEVER, SECOND } from '../../src/units.js';
import { Alarm } from './alarm.js';
import { DiskSync } from './disk-sync.js';
import type { AlarmInfo, DurableContext } from './platform.js';
import { sqlStore } from './sql-store.js';

export interface DurableSchedulerOptions<J> extends SharedOptions<J> {
  /** A plain object of functions. */
  jobs: J;
}

/** There is no `start` or `stop`: the alarm drives it. */
export interface DurableScheduler<J = Jobs> extends Omit<Scheduler<J>, 'start' | 'stop'> {
  /** Call it from the object's `alarm`. It runs what is due and sets the next alarm. No job's failure escapes it. */
  alarm(info?: AlarmInfo): Promise<void>;
}

// An alarm has 15 minutes, 30 s of CPU and, on the free plan, 50 subrequests. A run that starts in time has room for
// any timeout.
const MAX_TIMEOUT_MS = 14 * MINUTE;
const BUDGET = { starts: 50, ms: 20 * SECOND };
const AFTER_FAULT_MS = 30 * SECOND;

// Requests get their turn while claims go to disk. A timer here would hang a call from `blockConcurrencyWhile`.
const workerdClock: Clock = { ...systemClock, breathe: async () => {} };

/** A scheduler in a SQLite-backed Durable Object. It takes over the object's alarm, and shares its database. */
export function createDurableScheduler<J extends Jobs<J>>(
  ctx: DurableContext,
  options: DurableSchedulerOptions<J>,
): DurableScheduler<J> {
  checkOptions(options);
  const storage = ctx?.storage;
  if (!storage?.sql)
    refuse(
      'ctx',
      ctx,
      "is not the state of a SQLite-backed Durable Object. Give this.ctx, and list the class in 'new_sqlite_classes'.",
    );
  const clock = options.clock ?? workerdClock;
  const alarm = new Alarm(storage, clock);
  const disk = new DiskSync(storage);
  const host: Host = {
    ...plainHost,
    defaultThresholdMs: 2 * MINUTE,
    maxTimeoutMs: MAX_TIMEOUT_MS,
    isManaged: true,
    onCommit: (wakeAt) => alarm.follow(wakeAt),
    async flush(isRisky) {
      // The platform gives up on an alarm after six failures, so a run that may kill the object gets a new one.
      if (isRisky || alarm.isRetry) await alarm.set(clock.now() + SECOND);
      await disk.wait();
    },
  };
  const settings = readSettings(options, sqlStore(storage), host, clock);
  const { thresholdMs = host.defaultThresholdMs } = settings.limits;
  const engine = new Engine(settings, (parts) => new AlarmPresence(parts, thresholdMs));
  const { presence, emitter } = engine.parts;
  const report = (fault: unknown): void => emitter.emit('error', storeFailed(fault));

  /** One pass that starts nothing, and sets the alarm right. */
  async function repair(): Promise<void> {
    presence.reset((await storage.getAlarm()) ?? NEVER);
    const fault = await engine.pass();
    alarm.mayPostpone = !fault;
    await alarm.follow(fault ? clock.now() + AFTER_FAULT_MS : engine.wakeAt);
  }
  // It waits for the constructor to finish, and is not needed if the object was created for an alarm.
  const repairTimer = setTimeout(() => repair().catch(report), 0);

  const { start: _start, stop: _stop, on, ...methods } = methodsOf<J>(engine);
  return {
    ...preceded(methods, () => disk.join()),
    on,
    async alarm(info) {
      clearTimeout(repairTimer);
      alarm.enter(info);
      presence.reset(info?.scheduledTime);
      let wakeAt: number | undefined;
      try {
        await engine.runDue({ budget: BUDGET });
        alarm.mayPostpone = true;
      } catch (fault) {
        report(fault);
        wakeAt = clock.now() + AFTER_FAULT_MS;
      }
      await alarm.leave(wakeAt ?? engine.wakeAt);
    },
  };
}

/** The same methods, each of which calls `first` before it does its own work. */
function preceded<Methods extends Record<string, (...given: never[]) => unknown>>(
  methods: Methods,
  first: () => void,
): Methods {
  const entries = Object.entries(methods).map(([name, method]) => [
    name,
    (...given: never[]) => (first(), method(...given)),
  ]);
  return Object.fromEntries(entries) as Methods;
}
