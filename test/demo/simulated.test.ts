import type { Page } from 'puppeteer-core';
import { expect, test } from 'vitest';
import { countOf, expectText, fill, lane, PATIENCE, press, textsOf, useDemo } from './visit.js';

const demo = useDemo();

async function choose(page: Page, preset: string): Promise<string[]> {
  await page.click(`input[name=preset][value=${preset}]`);
  await page.waitForSelector('#preset-timeline[aria-busy=false]');
  return textsOf(page, '#preset-timeline .lane-outcome');
}

test('the first screen shows the instruction table at work, and says that it is simulated', async () => {
  const page = await demo.open();
  expect(await textsOf(page, '#simulated .badge')).toEqual(['Simulated']);
  expect(await textsOf(page, '#preset-timeline .lane-outcome')).toEqual([
    'Missed 2. Ran both at 10:15. 8 runs in all, the last at 16:00.',
    'Missed 2. Ran once at 10:15. 8 runs in all, the last at 17:00.',
    'Missed 2. Dropped both. 8 runs in all, the last at 18:00.',
    'Missed 2. Dropped both. Only 6 of 8 runs, the last at 16:00.',
    'Missed 2. Ran once and restarted at 10:15. 8 runs in all, the last at 17:15.',
    'Missed 2. Ran once and restarted at 10:15. Only 7 of 8 runs, the last at 16:15.',
  ]);
  await expectText(page, '#preset-timeline .ruler').toContain('1 h 45 minasleepwoke at 10:15');

  const marksOf = (id: string) =>
    Promise.all(
      ['on-time', 'catch-up', 'missed', 'tie', 'dropped'].map((kind) =>
        countOf(page, `#preset-timeline [data-id=${id}] .${kind}`),
      ),
    );
  expect(await marksOf('run-all')).toEqual([6, 2, 2, 2, 0]);
  expect(await marksOf('run-once')).toEqual([7, 1, 2, 2, 0]);
  expect(await marksOf('skip')).toEqual([8, 0, 0, 0, 2]);
  expect(await page.$eval('#preset-timeline', (it) => it.getBoundingClientRect().bottom < innerHeight)).toBe(true);
});

test('every other preset tells its own story', async () => {
  const page = await demo.open();
  expect((await choose(page, 'once')).slice(1, 3)).toEqual([
    'Missed 09:00. Ran it at 10:15.',
    'Missed 09:00. Dropped it.',
  ]);
  expect((await choose(page, 'endless')).at(-1)).toBe('Missed 2. Ran once and restarted at 10:15.');
  expect(await choose(page, 'cron')).toHaveLength(4);
  expect(await choose(page, 'night')).toEqual([
    'Missed 33. Ran once and restarted at 07:20.',
    'Missed 8. Ran them all at 07:20.',
    'Missed 02:00. Ran it at 07:20.',
    'Missed 06:30. Ran it at 07:20.',
    'Missed 16. Dropped them all.',
  ]);
});

test('"Close the lid" simulates a week, cuts a vast backlog short, and leaves the live scheduler alone', async () => {
  const page = await demo.open();
  await fill(page, '#when', '1m');
  await page.select('#misfire', 'run-all');
  await press(page, '#add');
  await page.waitForSelector(lane('water-the-plants'));

  await page.select('#lid-length', '604800000');
  await press(page, '#close-lid');
  await expectText(page, '#lid-panel .caption').toMatch(/^Simulated.*slept for 7 d.*stopped water-the-plants after/s);
  await expectText(page, '#lid-timeline [data-id=run-all] .sentence').toMatch(
    /^Missed 120,960\. Ran the last 12 at [\d:]+\. Dropped 120,948 older than 1m\.$/,
  );
  expect(await countOf(page, '#lid-timeline .mark')).toBeLessThan(600);

  await press(page, '#back-to-live');
  await page.waitForSelector('#live-panel', { visible: true });
  expect((await textsOf(page, '#live-timeline .sentence')).join()).not.toContain('120,960');
});

test('the marks are animated only for a visitor who has not asked for less motion', async () => {
  const page = await demo.open();
  const session = await page.createCDPSession();
  let animations = 0;
  session.on('Animation.animationCreated', () => animations++);
  await session.send('Animation.enable');

  await choose(page, 'once');
  await page.emulateMediaFeatures([{ name: 'prefers-reduced-motion', value: 'no-preference' }]);
  const lanes = await choose(page, 'cron');
  await expect.poll(() => animations, PATIENCE).toBe(lanes.length);
});

test('nothing is wider than a phone', async () => {
  const page = await demo.open();
  await page.setViewport({ width: 375, height: 700 });
  await fill(page, '#id', 'w'.repeat(200));
  await press(page, '#add');
  await page.waitForSelector(lane('w'.repeat(200)));
  await page.click('summary');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
});
