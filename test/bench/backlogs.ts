// Times the heavy moments of a scheduler's life, on any store.
import { createScheduler, type ScheduleSpec, type Store } from 'misfire';
import { testClock } from 'misfire/testing';
import { range, timed } from './measure.js';
import { JOBS, type Timings } from './methods.js';

/** `open` gives an empty store each time. */
export async function timeBacklogs(open: () => Store, count: number): Promise<Timings> {
  const timings: Timings = {};
  const many = (spec: (index: number) => object) =>
    range(count).map((index) => ({ id: `s${index}`, job: 'note', ...spec(index) }) as ScheduleSpec);
  const create = () => {
    const clock = testClock('2027-01-04T22:00Z');
    const store = open();
    // Without `hold`, the scheduler takes it for a real clock.
    const { hold: _, ...view } = clock;
    return {
      clock,
      scheduler: createScheduler({ store, clock: view, jobs: JOBS, conditions: { never: () => false } }),
    };
  };
  const wake = async (work: string, specs: ScheduleSpec[]) => {
    const { clock, scheduler } = create();
    for (let from = 0; from < specs.length; from += 10_000)
      await scheduler.scheduleMany(specs.slice(from, from + 10_000));
    await clock.sleep('8h');
    timings[work] = await timed(scheduler.runDue);
    await scheduler.unschedule({ all: true });
    await scheduler.stop();
  };

  const crons = many((index) => ({ cron: `${index % 50} * * * *`, timeZone: 'Europe/Berlin' }));
  const distinct = many((index) => ({
    cron: `${index % 60} ${Math.floor(index / 60) % 60} ${Math.floor(index / 3600)}/4 * * *`,
    timeZone: 'Europe/Berlin',
  }));
  const { scheduler } = create();
  timings['Declare, all patterns different'] = await timed(() => scheduler.scheduleMany(distinct));
  timings['Declare those again, unchanged'] = await timed(() => scheduler.scheduleMany(distinct));
  timings['Unschedule them all'] = await timed(() => scheduler.unschedule({ all: true }));
  await scheduler.stop();
  await wake('Wake cron schedules from an 8-hour gap', crons);
  await wake('The same, all patterns different', distinct);
  await wake('One run-all backlog', [{ job: 'note', every: (8 * 3_600_000) / count, count, misfire: 'run-all' }]);
  await wake('One due run behind blocked schedules', [
    ...many(() => ({ after: 0, requires: ['never'] })),
    { job: 'note', after: 1 },
  ]);
  return timings;
}
