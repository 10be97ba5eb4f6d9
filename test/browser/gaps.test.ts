import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { freeze } from '../support/browser.js';
import { browserName, whyNoFakeTime, whyNoSignals } from '../support/programs.js';
import { expectWithin, needsChromium, PATIENCE, skipFor, type Tab, useBrowser } from './tab.js';

const HOUR = 3_600_000;
const whyNoClock = browserName === 'firefox' ? 'Firefox does not start under libfaketime.' : whyNoFakeTime();
const world = useBrowser({ fakeTime: !whyNoClock });
const { open } = world;

const scheduledAts = async (tab: Tab, id: string) => (await tab.seen('began', id)).map((run) => run.scheduledAt);
const hours = (startAt: number, count: number, hour = HOUR) =>
  Array.from({ length: count }, (_, index) => startAt + index * hour);

/** Declares one schedule for each way of catching up. All begin at `startAt`. */
function declare(tab: Tab, startAt: number, hour = HOUR) {
  return tab.scheduler.scheduleMany([
    { id: 'all', job: 'note', every: hour, startAt, count: 8, misfire: 'run-all' },
    { id: 'once', job: 'note', every: HOUR / 4, startAt, misfireThreshold: hour / 2 },
    { id: 'skip', job: 'note', every: HOUR, startAt, misfire: 'skip', misfireThreshold: hour / 2 },
    { id: 'one-off', job: 'note', at: startAt, misfireThreshold: hour / 2 },
  ]);
}

async function expectCaughtUp(tab: Tab, backlog: number[]) {
  await tab.until('attempt-end', backlog.length + 2);
  expect(await scheduledAts(tab, 'all')).toEqual(backlog);
  expect(await tab.seen('began', 'once')).toMatchObject([{ missed: { firstAt: backlog[0] } }]);
  expect(await tab.seen('began', 'one-off')).toMatchObject([{ missed: { count: 1 } }]);
  expect(await tab.seen('began', 'skip')).toEqual([]);
  expect((await tab.seen('misfire')).map(({ cause }) => cause)).toEqual(['down', 'down', 'down', 'down']);
  expect(await tab.seen('error')).toEqual([]);
}

async function expectOneGap(tab: Tab, cause: string, lengthMs: number, slackMs = 60_000) {
  const gaps = await tab.until('gap');
  expect(gaps).toMatchObject([{ cause }]);
  expect(Math.abs(gaps[0].to - gaps[0].from - lengthMs)).toBeLessThan(slackMs);
}

test('after 8 hours with the lid closed, each schedule catches up in its own way', async (context) => {
  skipFor(context, whyNoClock);
  const tab = await (await open(context)).start();
  const startAt = (await tab.now()) + HOUR / 2;
  await declare(tab, startAt);
  const wokeAt = await watchForWaking(tab);
  await untilMidTick(tab);
  await world.browser.closeLid(8);

  await expectCaughtUp(tab, hours(startAt, 8));
  await expectOneGap(tab, 'suspend', 8 * HOUR);
  await expectWithin(context, 'catching up', (await tab.seen('attempt-start'))[0].startedAt - (await wokeAt()), 1000);
});

test('after the browser was stopped for seconds, each schedule catches up in its own way', async (context) => {
  skipFor(context, whyNoSignals());
  const tab = await (await open(context)).start();
  const startAt = (await tab.now()) + 3000;
  await declare(tab, startAt, 400);
  const wokeAt = await watchForWaking(tab);
  await world.browser.suspend(7500);

  await expectCaughtUp(tab, hours(startAt, 8, 400));
  await expectOneGap(tab, 'suspend', 7500, 2500);
  await expectWithin(context, 'catching up', (await tab.seen('attempt-start'))[0].startedAt - (await wokeAt()), 1000);
});

test('after SIGKILL and a start 3 hours later, nothing is lost and nothing repeated', async (context) => {
  skipFor(context, whyNoClock);
  const before = await (await open(context)).start();
  const startAt = (await before.now()) + HOUR / 2;
  const declareAll = async (tab: Tab) => {
    await declare(tab, startAt);
    await tab.scheduler.schedule({ id: 'done', job: 'note', at: startAt - HOUR });
    await tab.scheduler.schedule({ id: 'cut off', job: 'hold', at: startAt - HOUR });
  };
  await declareAll(before);
  await before.until('attempt-end', 1, 'done');
  const [cutOff] = await before.until('began', 1, 'cut off');
  await world.browser.restart(3);

  const after = await open(context);
  await declareAll(after);
  await after.start();
  await expectCaughtUp(after, hours(startAt, 3));
  await expectOneGap(after, 'restart', 3 * HOUR, 120_000);
  expect(await after.until('began', 1, 'cut off')).toMatchObject([{ id: cutOff.id, attempt: 2 }]);
  expect(await after.seen('began', 'done')).toEqual([]);
});

test.concurrent('after the tab was closed for seconds, each schedule catches up in its own way', async (context) => {
  const before = await (await open(context)).start();
  const startAt = (await before.now()) + 3000;
  await declare(before, startAt, 300);
  await before.page.close();
  await delay(5500);

  const after = await open(context);
  await declare(after, startAt, 300);
  await after.start();
  await expectCaughtUp(after, hours(startAt, 8, 300));
  const gaps = await after.until('gap');
  expect(gaps).toMatchObject([{ cause: 'restart' }]);
  expect(gaps[0].to - gaps[0].from).toBeGreaterThanOrEqual(5000);
});

test.concurrent('after the tab was frozen for seconds, each schedule catches up in its own way', async (context) => {
  needsChromium(context);
  const tab = await (await open(context)).start();
  const startAt = (await tab.now()) + 3000;
  await declare(tab, startAt, 400);
  const thaw = await freeze(tab.page);
  // The gap counts from when the next timer was due, which is `startAt` in a hidden tab.
  await delay(9000);
  await thaw();

  await expectCaughtUp(tab, hours(startAt, 8, 400));
  expect(await tab.until('gap')).toMatchObject([{ cause: 'suspend' }]);
  const [, frozen, thawed] = await tab.seen('lifecycle');
  expect([frozen.type, thawed.type]).toEqual(['freeze', 'resume']);
  await expectWithin(context, 'catching up', (await tab.seen('attempt-start'))[0].startedAt - thawed.at, 10_000);
});

test('closing the lid mid-run neither fails the run nor hands it to another tab', async (context) => {
  skipFor(context, whyNoClock);
  const owner = await (await open(context)).start();
  await owner.scheduler.schedule({ id: 'long', job: 'hold', after: 0, timeout: '2m' });
  await owner.until('began');
  // This one is in front, and so is the first to notice that the owner's lease has run out.
  const rival = await (await open(context)).start();
  await world.browser.closeLid(8);

  for (const tab of [rival, owner]) await expectOneGap(tab, 'suspend', 8 * HOUR);
  await owner.release();
  expect(await owner.until('attempt-end')).toMatchObject([{ outcome: 'succeeded', attempt: 1 }]);
  expect([await owner.seen('aborted'), await rival.seen('began')]).toEqual([[], []]);
  expect(await rival.scheduler.history()).toMatchObject([{ type: 'attempt' }, { type: 'gap' }]);
});

test('when the clock goes back, an interval keeps its rhythm and a cron repeats nothing', async (context) => {
  skipFor(context, whyNoClock);
  const tab = await (await open(context)).start();
  await tab.scheduler.schedule({ id: 'poll', job: 'note', every: 500 });
  await tab.scheduler.schedule({ id: 'cron', job: 'note', cron: '* * * * * *' });
  await tab.until('began', 1, 'cron');
  await world.browser.closeLid(-1);

  await expectOneGap(tab, 'clock-back', -HOUR);
  const [{ to }] = await tab.seen('gap');
  const sinceThen = async (id: string) => (await scheduledAts(tab, id)).filter((at) => at < to + HOUR / 2).length;
  await expect.poll(() => sinceThen('poll'), PATIENCE).toBeGreaterThanOrEqual(3);
  expect(await sinceThen('cron')).toBe(0);
});

/** Gives a function that tells when the page first had a turn after a gap, by its own clock. */
async function watchForWaking({ page }: Tab): Promise<() => Promise<number>> {
  const watch = await page.evaluateHandle(() => {
    const found = { wokeAt: NaN };
    let lastAt = Date.now();
    setInterval(() => {
      const now = Date.now();
      if (now - lastAt > 5000) found.wokeAt = now;
      lastAt = now;
    }, 10);
    return found;
  });
  return () => watch.evaluate(({ wokeAt }) => wokeAt);
}

/**
 * Resolves half way between two of the scheduler's looks at the clock, which are a second apart. Right after one, the
 * wait for the next would use up the whole bound, and leave a busy machine no time for the commit.
 */
function untilMidTick({ page }: Tab): Promise<unknown> {
  return page.evaluate(
    () =>
      new Promise((resolve) => {
        const real = window.setTimeout;
        const spy = (callback: () => void, delayMs: number) => {
          Object.assign(window, { setTimeout: real });
          real(resolve, delayMs / 2);
          return real(callback, delayMs);
        };
        Object.assign(window, { setTimeout: spy });
      }),
  );
}
