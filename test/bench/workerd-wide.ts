// The Worker that times every public method in an object that already holds many schedules.
import type { DurableObjectNamespace, DurableObjectState } from '@cloudflare/workers-types';
import { type AlarmInfo, createDurableScheduler, type DurableScheduler } from 'misfire/cloudflare';

/** Milliseconds for each piece of work, once for each round. */
export type Timings = Record<string, number[]>;

const ROUNDS = 5;
/** The clock counts whole milliseconds, so quick calls are timed this many at a time. */
const CALLS = 100;

const jobs = { note() {}, rare() {} };
const range = (length: number, from = 0): number[] => Array.from({ length }, (_, index) => from + index);
const specOf = (index: number) => ({
  id: `stored-${index}`,
  job: 'note' as const,
  cron: `${index % 50} 3 1 1 *`,
  timeZone: 'Europe/Berlin',
  group: index < 10 ? 'few' : undefined,
});

export class Wide {
  readonly #ctx: DurableObjectState;
  readonly #scheduler: DurableScheduler<typeof jobs>;
  readonly #timings: Timings = {};

  constructor(ctx: DurableObjectState) {
    this.#ctx = ctx;
    this.#scheduler = createDurableScheduler(ctx, { jobs });
  }

  alarm(info?: AlarmInfo): Promise<void> {
    return this.#scheduler.alarm(info);
  }

  async fetch(request: Request): Promise<Response> {
    const size = (await request.json()) as number;
    for (let from = 0; from < size; from += 10_000)
      await this.#scheduler.scheduleMany(range(Math.min(size, 10_000), from).map(specOf));
    for (let round = 0; round < ROUNDS; round++) await this.#round(size);
    return Response.json(this.#timings);
  }

  async #round(size: number): Promise<void> {
    const scheduler = this.#scheduler;
    const spread = (call: number) => Math.floor((call * size) / CALLS);
    const id = (call: number) => `stored-${spread(call)}`;
    const extra = (call: number) => ({ id: `extra-${call}`, job: 'note' as const, after: '1h', group: 'extra' });

    await this.#time('schedule, new', CALLS, (call) => scheduler.schedule(extra(call)));
    await this.#time('schedule, unchanged', CALLS, (call) => scheduler.schedule(specOf(spread(call))));
    await this.#time('get', CALLS, (call) => scheduler.get(id(call)));
    await this.#time('pause', CALLS, (call) => scheduler.pause(id(call)));
    await this.#time('resume', CALLS, (call) => scheduler.resume(id(call)));
    await this.#time('unschedule', CALLS, (call) => scheduler.unschedule(`extra-${call}`));
    await this.#time('scheduleMany of 100', 1, () => scheduler.scheduleMany(range(100).map(extra)));
    await this.#time('unschedule a group of 100', 1, () => scheduler.unschedule({ group: 'extra' }));
    await this.#time('runNow and its run', 20, (call) => scheduler.runNow(id(call)).then(() => scheduler.runDue()));
    await this.#time('runDue, nothing due', CALLS, () => scheduler.runDue());
    await this.#time('alarm, nothing due', CALLS, () => scheduler.alarm());
    await this.#time('history', CALLS, () => scheduler.history());
    await this.#time('list a page of 50', 20, (call) => scheduler.list({ afterId: id(call), limit: 50 }));
    await this.#time('list a group of 10', CALLS, () => scheduler.list({ group: 'few' }));
    // These read every schedule.
    const scans = Math.ceil(1000 / size);
    await this.#time('list by job, no match', scans, () => scheduler.list({ job: 'rare' }));
    await this.#time('list all', scans, () => scheduler.list());
  }

  async #time(work: string, calls: number, call: (index: number) => Promise<unknown>): Promise<void> {
    await this.#ctx.storage.sync();
    const startedAt = Date.now();
    for (let index = 0; index < calls; index++) await call(index);
    await this.#ctx.storage.sync();
    (this.#timings[work] ??= []).push((Date.now() - startedAt) / calls);
  }
}

export default {
  fetch: (request: never, { WIDE }: { WIDE: DurableObjectNamespace }) => WIDE.get(WIDE.newUniqueId()).fetch(request),
};
