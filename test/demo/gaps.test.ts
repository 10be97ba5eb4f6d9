import { expect, test } from 'vitest';
import { whyNoFakeTime } from '../support/programs.js';
import { countOf, expectRun, expectText, fill, lane, PATIENCE, press, ready, useDemo } from './visit.js';

const whyNot = whyNoFakeTime();
const demo = useDemo({ fakeTime: whyNot === undefined });

test('after eight real hours asleep each lane says what it did, and still does after a reload', async ({ skip }) => {
  skip(whyNot !== undefined, whyNot);
  const page = await demo.open();
  await demo.browser.closeLid(8);

  await expectText(page, '#live-caption').toMatch(/asleep for (8 h|7 h 59 min)/);
  await page.waitForSelector('#gap-notice', { visible: true });
  await press(page, '#gap-notice a');
  await page.waitForSelector('#gap-notice', { hidden: true });

  const expectStory = async () => {
    await expectText(page, `${lane('run-all')} .sentence`).toMatch(
      /^Missed 5,7\d\d\. Ran the last \d\d? at [\d:]+\. Dropped 5,7\d\d older than 1m\.$/,
    );
    await expectText(page, `${lane('run-once')} .sentence`).toMatch(/^Missed 5,7\d\d\. Ran once at/);
    await expectText(page, `${lane('skip')} .sentence`).toMatch(/^Missed 5,7\d\d\. Dropped them all\.$/);
    await expectText(page, `${lane('now-with-existing-count')} .sentence`).toMatch(/Ran once and restarted at/);
    await expectText(page, '#live-timeline .ruler').toContain('asleep');
    expect(await countOf(page, `${lane('run-once')} .catch-up`)).toBe(1);
    expect(await countOf(page, `${lane('skip')} .catch-up`)).toBe(0);
    expect(await countOf(page, '#live-timeline .mark')).toBeLessThan(300);
  };
  await expectStory();
  await page.reload();
  await ready(page);
  await expect.poll(() => countOf(page, `${lane('run-once')} .catch-up`), PATIENCE).toBeGreaterThan(0);
  await expectText(page, `${lane('skip')} .count`).toMatch(/^5,7\d\d dropped/);
});

test('a browser that was stopped for a few seconds, with its clock left alone, finds the gap', async () => {
  const page = await demo.open();
  await fill(page, '#when', '1s');
  await press(page, '#add');
  await expectRun(page, /^water-the-plants \| A \| succeeded/);
  await demo.browser.suspend(7000);

  await expectText(page, '#live-caption').toMatch(/asleep for \d+ s/);
  await expect.poll(() => countOf(page, `${lane('water-the-plants')} .catch-up`), PATIENCE).toBeGreaterThan(0);
});

test('a tab that was closed for a week catches up when it is opened', async ({ skip }) => {
  skip(whyNot !== undefined, whyNot);
  const before = await demo.open();
  await expectRun(before, /^skip \| A \| succeeded/);
  await before.close();
  await demo.browser.restart(7 * 24);

  const page = await demo.open();
  await expectText(page, '#live-caption').toMatch(/closed for (7 d|6 d 23 h)/);
  await expectText(page, `${lane('run-once')} .sentence`).toMatch(/^Missed 120,9\d\d\. Ran once at/);
});

test('a clock that goes back is reported, and the lanes go on', async ({ skip }) => {
  skip(whyNot !== undefined, whyNot);
  const page = await demo.open();
  await demo.browser.moveClock(-5);
  await expectText(page, '#live-caption').toMatch(/The clock went back by (5 h|4 h 59 min)/);
  await expectRun(page, /^run-once \| A \| succeeded/);
});
