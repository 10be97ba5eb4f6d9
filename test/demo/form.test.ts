import type { Page } from 'puppeteer-core';
import { expect, test } from 'vitest';
import { countOf, expectRun, expectText, fill, lane, PATIENCE, press, textsOf, useDemo } from './visit.js';

const demo = useDemo();

const focused = (page: Page) => page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.id);

async function tabTo(page: Page, name: string, backwards = false): Promise<void> {
  if (backwards) await page.keyboard.down('Shift');
  for (let left = 60; left > 0 && (await focused(page)) !== name; left--) await page.keyboard.press('Tab');
  if (backwards) await page.keyboard.up('Shift');
  expect(await focused(page)).toBe(name);
}

test('it previews the next occurrences, and gives the code to copy', async () => {
  const page = await demo.open();
  await fill(page, '#count', '1');
  await expect.poll(() => countOf(page, '#preview li'), PATIENCE).toBe(1);

  await page.select('#timing', 'cron');
  await fill(page, '#when', '30 9 1 1 *');
  await fill(page, '#timeZone', 'Asia/Tokyo');
  await fill(page, '#count', '3');
  await expectText(page, '#preview li').toMatch(/^(1 Jan \d{4}, 09:30:00 GMT\+9\n?){3}$/);

  const code = `await scheduler.schedule({
  id: 'water-the-plants',
  job: 'work',
  cron: '30 9 1 1 *',
  count: 3,
  timeZone: 'Asia/Tokyo',
  misfire: 'run-once',
});`;
  expect(await textsOf(page, '#snippet')).toEqual([code]);
  await page.browserContext().overridePermissions(demo.site.url, ['clipboard-read', 'clipboard-sanitized-write']);
  await press(page, '#copy');
  await expectText(page, '#copy-status').toBe('Copied.');
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(code);
});

test('each mistake is shown at its field, and adds nothing', async () => {
  const page = await demo.open();
  const mistakes = [
    ['when', 'now and then', '8s', /^every: /],
    ['count', '-1', '', /^count: /],
    ['timeZone', 'Mars/Olympus', '', /^timeZone: /],
    ['expireAfter', 'soon', '', /^expireAfter: /],
    ['id', '', 'mine', /^id: /],
    ['id', 'skip', 'mine', /has this name already/],
  ] as const;
  for (const [field, wrong, right, message] of mistakes) {
    await fill(page, `#${field}`, wrong);
    await press(page, '#add');
    await expectText(page, `#${field}-error`).toMatch(message);
    await expect.poll(() => focused(page), PATIENCE).toBe(field);
    expect(await page.$$eval('[aria-invalid=true]', (all) => all.map(({ id }) => id))).toEqual([field]);
    await fill(page, `#${field}`, right);
    await expectText(page, `#${field}-error`).toBe('');
  }

  await page.select('#timing', 'cron');
  await page.select('#misfire', 'now-with-existing-count');
  await expectText(page, '#misfire-error').toMatch(/^misfire: /);
  expect(await countOf(page, '#live-timeline .lane')).toBe(6);
});

test('hostile text stays text', async () => {
  const page = await demo.open();
  const hostile = `<img src=x onerror="document.title='owned'"></code>\\`;
  await fill(page, '#when', hostile);
  await expectText(page, '#when-error').toContain('<img src=x');
  await fill(page, '#when', '1h');
  await fill(page, '#id', hostile);
  await press(page, '#add');
  await expectText(page, '#live-timeline .lane:last-child h3').toBe(hostile);
  await expectRun(page, /^<img src=x/);
  await press(page, '#close-lid');
  await expectText(page, '#lid-timeline .lane:last-child h3').toBe(hostile);

  expect(await countOf(page, 'img')).toBe(0);
  expect((await textsOf(page, '#snippet'))[0]).toContain(`id: ${JSON.stringify(hostile)},`);
});

test('the keyboard alone chooses an example, and adds, pauses and removes a schedule', async () => {
  const page = await demo.open();
  for (let step = 0; step < 3; step++) await page.keyboard.press('Tab');
  await page.keyboard.press('ArrowRight');
  await expectText(page, '#premise').toContain('due once');

  await tabTo(page, 'id');
  await page.keyboard.type('mine');
  await page.keyboard.press('Enter');
  await page.waitForSelector(lane('mine'));

  await tabTo(page, 'Pause: mine', true);
  await page.keyboard.press('Space');
  await expect.poll(() => focused(page), PATIENCE).toBe('Resume: mine');
  await tabTo(page, 'Remove: mine');
  await page.keyboard.press('Enter');
  await expect.poll(() => countOf(page, lane('mine')), PATIENCE).toBe(0);
  expect(await focused(page)).toBe('live-heading');
});

test('a screen reader finds a name on every control, and the sentence of every lane', async () => {
  const page = await demo.open();
  const session = await page.createCDPSession();
  const nodes = (await session.send('Accessibility.getFullAXTree')).nodes.filter(({ ignored }) => !ignored);
  const roles = ['button', 'link', 'radio', 'radiogroup', 'textbox', 'combobox'];
  const controls = nodes.filter(({ role }) => roles.includes(role?.value));
  expect(controls.length).toBeGreaterThan(30);
  expect(controls.filter(({ name }) => !name?.value)).toEqual([]);
  expect(nodes.map(({ name }) => name?.value)).toContain('Missed 2. Ran both at 10:15.');
});
