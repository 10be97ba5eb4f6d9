// Times every public method on a scheduler that already holds many schedules. It runs in any runtime.
import type { Jobs, Scheduler, ScheduleSpec } from 'misfire';
import { median, range } from './measure.js';

/** Milliseconds for one call, by the work's name. */
export type Timings = Record<string, number>;

export const JOBS: Jobs = { note() {}, rare() {} };

const ROUNDS = 3;
/** Some clocks count whole milliseconds, so quick calls are timed this many at a time. */
const CALLS = 100;

export const storedSpec = (index: number): ScheduleSpec => ({
  id: `stored-${index}`,
  job: 'note',
  cron: `${index % 50} 3 1 1 *`,
  timeZone: 'Europe/Berlin',
  group: index < 10 ? 'few' : undefined,
});

export async function fill(scheduler: Pick<Scheduler, 'scheduleMany'>, size: number): Promise<void> {
  for (let from = 0; from < size; from += 10_000)
    await scheduler.scheduleMany(range(Math.min(size, 10_000), from).map(storedSpec));
}

/** `flush` waits for writes that the platform makes in the background. */
export async function timeMethods(
  scheduler: Omit<Scheduler, 'start' | 'stop'>,
  size: number,
  flush = async () => {},
): Promise<Timings> {
  const samples: Record<string, number[]> = {};
  const time = async (work: string, calls: number, call: (index: number) => Promise<unknown>): Promise<void> => {
    await flush();
    const startedAt = performance.now();
    for (let index = 0; index < calls; index++) await call(index);
    await flush();
    (samples[work] ??= []).push((performance.now() - startedAt) / calls);
  };
  const spread = (call: number) => Math.floor((call * size) / CALLS);
  const id = (call: number) => `stored-${spread(call)}`;
  const extra = (call: number) => ({ id: `extra-${call}`, job: 'note', after: '1h', group: 'extra' });

  await fill(scheduler, size);
  for (let round = 0; round < ROUNDS; round++) {
    await time('schedule, new', CALLS, (call) => scheduler.schedule(extra(call)));
    await time('schedule, unchanged', CALLS, (call) => scheduler.schedule(storedSpec(spread(call))));
    await time('get', CALLS, (call) => scheduler.get(id(call)));
    await time('pause', CALLS, (call) => scheduler.pause(id(call)));
    await time('resume', CALLS, (call) => scheduler.resume(id(call)));
    await time('unschedule', CALLS, (call) => scheduler.unschedule(`extra-${call}`));
    await time('scheduleMany of 100', 1, () => scheduler.scheduleMany(range(100).map(extra)));
    await time('unschedule a group of 100', 1, () => scheduler.unschedule({ group: 'extra' }));
    await time('runNow and its run', CALLS, (call) => scheduler.runNow(id(call)).then(() => scheduler.runDue()));
    await time('runDue, nothing due', CALLS, () => scheduler.runDue());
    await time('history', CALLS, () => scheduler.history());
    await time('list a page of 50', 20, (call) => scheduler.list({ afterId: id(call), limit: 50 }));
    await time('list a group of 10', CALLS, () => scheduler.list({ group: 'few' }));
    // These read every schedule.
    const scans = Math.ceil(1000 / size);
    await time('list by job, no match', scans, () => scheduler.list({ job: 'rare' }));
    await time('list all', scans, () => scheduler.list());
  }
  return Object.fromEntries(Object.entries(samples).map(([work, values]) => [work, median(values)]));
}
