import { beforeAll, describe, expect, test } from 'vitest';
import { compile, type Platform } from './compile.js';

const JOBS = `
import type { Run } from 'misfire';
export const jobs = {
  sync() {},
  report: (run: Run<{ team: string }>) => run.data.team,
  greet: (run: Run<string | undefined>) => run.data,
};`;

const SCHEDULERS: { name: string; platform: Platform; setup: string }[] = [
  {
    name: 'plain jobs',
    platform: 'browser',
    setup: `
      import { createScheduler, memoryStore } from 'misfire';
      export const scheduler = createScheduler({ store: memoryStore(), jobs });`,
  },
  {
    name: 'workerJobs',
    platform: 'browser',
    setup: `
      import { createBrowserScheduler, workerJobs } from 'misfire/browser';
      export const scheduler = createBrowserScheduler({
        name: 'app',
        jobs: workerJobs<typeof jobs>(() => new Worker('jobs.js')),
      });`,
  },
  {
    name: 'createDurableScheduler',
    platform: 'cloudflare',
    setup: `
      import { createDurableScheduler } from 'misfire/cloudflare';
      declare const ctx: DurableObjectState;
      export const scheduler = createDurableScheduler(ctx, { jobs });`,
  },
];

const RIGHT = `
  await scheduler.schedule({ job: 'sync', after: '1s' });
  await scheduler.schedule({ job: 'sync', at: new Date(), misfire: 'fire-now' });
  await scheduler.schedule({ job: 'sync', every: '1 month', misfire: 'now-with-existing-count' });
  await scheduler.schedule({ job: 'sync', every: '1h', window: { from: '9:00', to: '17:00' }, misfire: 'skip' });
  await scheduler.scheduleMany([
    { job: 'greet', cron: '@daily', misfire: 'run-all' },
    { job: 'greet', after: 0, data: 'hello' },
    { job: 'report', every: 1000, data: { team: 'a' } },
  ]);
  await scheduler.unschedule({ job: 'from-an-older-release' });
  const { data } = await scheduler.schedule({ job: 'report', cron: '@daily', data: { team: 'a' } });
  data.team satisfies string;
  for (const schedule of await scheduler.list()) if (schedule.job === 'report') schedule.data.team satisfies string;`;

/** `says` is what the last line of the error has to contain, as that is where `tsc` gives its reason. */
const WRONG = [
  {
    mistake: 'an unknown job',
    spec: `{ job: 'snyc', every: '1h' }`,
    says: ['"snyc"', '"greet" | "report" | "sync"'],
  },
  {
    mistake: 'data of the wrong type',
    spec: `{ job: 'report', every: '1h', data: { team: 1 } }`,
    says: [`'number' is not assignable to type 'string'`],
  },
  {
    mistake: 'a misspelt field of data',
    spec: `{ job: 'report', every: '1h', data: { taem: 'a' } }`,
    says: ['taem', '{ team: string; }'],
  },
  {
    mistake: 'missing data',
    spec: `{ job: 'report', every: '1h' }`,
    says: [`'data' is missing`, '{ team: string; }'],
  },
  {
    mistake: 'a restarting instruction on a cron',
    spec: `{ job: 'sync', cron: '@daily', misfire: 'fire-now' }`,
    says: [`'"fire-now"' is not assignable`, '"run-all" | "run-once" | "skip"'],
  },
  {
    mistake: 'a restarting instruction on a window',
    spec: `{ job: 'sync', every: '1h', window: { from: '9:00', to: '17:00' }, misfire: 'now-with-existing-count' }`,
    says: [`'"now-with-existing-count"' is not assignable`, '"run-all" | "run-once" | "skip"'],
  },
  {
    mistake: 'an unknown instruction',
    spec: `{ job: 'sync', every: '1h', misfire: 'catch-up' }`,
    says: ['"catch-up"', `type 'Instruction`],
  },
  {
    mistake: 'a misspelt field',
    spec: `{ job: 'sync', cron: '@daily', timezone: 'UTC' }`,
    says: [`'timezone'`, `'timeZone'`],
  },
];

const MISUSES = WRONG.flatMap(({ spec, ...rest }, index) => [
  { ...rest, method: 'schedule', file: `one-${index}.ts`, code: `scheduler.schedule(${spec});` },
  { ...rest, method: 'scheduleMany', file: `many-${index}.ts`, code: `scheduler.scheduleMany([${spec}]);` },
]);

describe.each(SCHEDULERS)('with $name', ({ platform, setup }) => {
  let errors: string[];

  beforeAll(() => {
    const using = (code: string) => `import { scheduler } from './scheduler';\n${code}`;
    errors = compile(platform, {
      'scheduler.ts': JOBS + setup,
      'right.ts': using(RIGHT),
      ...Object.fromEntries(MISUSES.map(({ file, code }) => [file, using(code)])),
    });
  }, 60_000);

  test('right uses compile', () => {
    expect(errors.filter((error) => !MISUSES.some(({ file }) => error.startsWith(file)))).toEqual([]);
  });

  test.each(MISUSES)('$method explains $mistake', ({ file, says }) => {
    const own = errors.filter((error) => error.startsWith(file));
    expect(own).toHaveLength(1);
    for (const part of says) expect(own[0].split('\n').at(-1)).toContain(part);
  });
});
