// Runs in a Node process of its own, started with --expose-gc, and prints its results as JSON.
import { parseCronExpression } from 'cron-schedule';
import { TimerBasedCronScheduler } from 'cron-schedule/schedulers/timer-based.js';
import { Cron } from 'croner';
import { createScheduler, memoryStore, occurrences } from 'misfire';
import { timeBacklogs } from './backlogs.js';
import { countdown, delay, range, timed } from './measure.js';
import { JOBS, timeMethods } from './methods.js';
import { type Contest, rowsOf } from './row.js';

const COUNT = 10_000;
const ZONE = 'America/New_York';

/** Declares the patterns for one job, and resolves to the function that cancels them. */
type Declarer = (patterns: string[], job: () => void) => Promise<() => unknown>;

const ours =
  (timeZone?: string): Declarer =>
  async (patterns, job) => {
    const scheduler = createScheduler({ store: memoryStore(), jobs: { job } });
    await scheduler.start();
    await scheduler.scheduleMany(patterns.map((cron, index) => ({ id: `s${index}`, job: 'job', cron, timeZone })));
    return scheduler.stop;
  };
const oursOneByOne: Declarer = async (patterns, job) => {
  const scheduler = createScheduler({ store: memoryStore(), jobs: { job } });
  await scheduler.start();
  for (const [index, cron] of patterns.entries()) await scheduler.schedule({ id: `s${index}`, job: 'job', cron });
  return scheduler.stop;
};
const croner: Declarer = async (patterns, job) => {
  const crons = patterns.map((pattern) => new Cron(pattern, { timezone: ZONE }, job));
  return () => crons.forEach((cron) => cron.stop());
};
const cronSchedule: Declarer = async (patterns, job) => {
  const handles = patterns.map((pattern) => TimerBasedCronScheduler.setInterval(parseCronExpression(pattern), job));
  return () => handles.forEach((handle) => TimerBasedCronScheduler.clearTimeoutOrInterval(handle));
};

/** Fifty patterns that no earlier round has used. */
let lastHour = 0;
function freshPatterns(): string[] {
  lastHour++;
  return range(COUNT).map(
    (index) => `${index % 50} ${lastHour % 24} * * ${index % 2 ? '*' : `${1 + (Math.floor(lastHour / 24) % 5)}-6`}`,
  );
}

function heapBytes(): number {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed;
}

const declaring = (side: Declarer) => async () => {
  const patterns = freshPatterns();
  let cancel!: () => unknown;
  await delay(50);
  const ms = await timed(async () => (cancel = await side(patterns, () => {})));
  await cancel();
  return ms;
};

const weighing = (side: Declarer) => async () => {
  await delay(50);
  const before = heapBytes();
  const cancel = await side(freshPatterns(), () => {});
  await delay(50);
  const bytes = (heapBytes() - before) / COUNT;
  await cancel();
  return bytes;
};

const firing = (side: Declarer, leadMs: number) => async () => {
  const dueAt = Math.ceil((Date.now() + leadMs) / 1000) * 1000;
  const { job, done } = countdown(COUNT);
  const cancel = await side(
    range(COUNT).map(() => `${new Date(dueAt).getSeconds()} * * * * *`),
    job,
  );
  if (Date.now() >= dueAt) throw new Error('Declaring took too long: the machine is too busy to measure.');
  const ms = (await done) - dueAt;
  await cancel();
  return ms;
};

/** Microseconds for each of many questions about unrelated instants. */
const asking = (nextAfter: (pattern: string) => (after: number) => unknown) => async (round: number) => {
  const askers = ['0 9 * * MON-FRI', '*/15 * * * *', '30 2 1 * *', '0 8-18/2 * * *'].map(nextAfter);
  const instants = range(COUNT).map((index) => Date.UTC(2027, 0) + ((index * 7919 + round) % 525_600) * 60_000);
  return ((await timed(() => instants.forEach((after, index) => askers[index % 4](after)))) * 1000) / COUNT;
};

const ourNext = (cron: string) => (after: number) => occurrences({ cron, timeZone: ZONE }, { after }).next();
const cronerNext = (pattern: string) => {
  const cron = new Cron(pattern, { timezone: ZONE });
  return (after: number) => cron.nextRun(new Date(after));
};

// biome-ignore format: it is a table
const CONTESTS: Contest[] = [
  ['Declare 10,000 cron schedules, with a zone', 'ms', '8x', 5, declaring(ours(ZONE)), ['croner', declaring(croner)]],
  ['Declare them without a zone', 'ms', '2x', 9, declaring(ours()), ['cron-schedule', declaring(cronSchedule)]],
  ['Declare them, awaiting each', 'ms', '2x', 9, declaring(oursOneByOne), ['cron-schedule', declaring(cronSchedule)]],
  ['Heap per schedule', 'bytes', '3x', 3, weighing(ours()), ['cron-schedule', weighing(cronSchedule)]],
  ['Run 10,000 due at once, with a zone', 'ms', '5x', 7, firing(ours(ZONE), 600), ['croner', firing(croner, 3000)]],
  ['Run them without a zone', 'ms', '2x', 7, firing(ours(), 600), ['cron-schedule', firing(cronSchedule, 600)]],
  ['Next occurrence in a zone', 'µs', '8x', 7, asking(ourNext), ['croner', asking(cronerNext)]],
];

/** How much the heap grows between the first hundred thousand runs and the end of a million more. */
async function heapGrowth(): Promise<number> {
  const scheduler = createScheduler({ store: memoryStore(), jobs: JOBS });
  const runMany = async (count: number) => {
    await scheduler.scheduleMany(
      range(10).map(() => ({
        job: 'note',
        every: 10,
        startAt: Date.now() - 3_600_000,
        count: count / 20,
        misfire: 'run-all' as const,
      })),
    );
    for (let left = count / 2; left > 0; left -= 5000) {
      await scheduler.scheduleMany(range(5000).map(() => ({ job: 'note', after: 0 })));
      await scheduler.runDue();
    }
    return heapBytes();
  };
  const before = await runMany(100_000);
  return (await runMany(1_000_000)) - before;
}

async function wide() {
  const methods = (size: number) => timeMethods(createScheduler({ store: memoryStore(), jobs: JOBS }), size);
  await methods(100);
  return {
    methods: { 100: await methods(100), 10000: await methods(10_000), 100000: await methods(100_000) },
    backlogs: await timeBacklogs(memoryStore, COUNT),
    heapGrowth: await heapGrowth(),
  };
}

console.log(JSON.stringify(await (process.argv[2] === 'wide' ? wide() : rowsOf(CONTESTS))));
