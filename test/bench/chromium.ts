import type { Page } from 'puppeteer-core';
import { type LaunchOptions, TestBrowser } from '../support/browser.js';
import { buildSite } from '../support/site.js';
import { builtAlias, path } from './built.js';
import { delay, race } from './measure.js';
import type { Heats, Measure } from './page/heats.js';
import { type Row, rowsOf } from './row.js';

function heat<Name extends keyof Heats>(page: Page, name: Name, ...args: Parameters<Heats[Name]>) {
  return page.evaluate(`heats.${name}(...${JSON.stringify(args)})`) as ReturnType<Heats[Name]>;
}

async function inChromium<Value>(
  options: LaunchOptions,
  use: (open: () => Promise<Page>, browser: TestBrowser) => Promise<Value>,
) {
  const site = await buildSite(path('page'), { resolve: { alias: builtAlias } });
  const browser = await TestBrowser.launch(options);
  try {
    return await use(() => browser.open(site.url), browser);
  } finally {
    await Promise.all([browser.close(), site.close()]);
  }
}

export function benchChromium(): Promise<Row[]> {
  return inChromium({}, async (open) => {
    const page = await open();
    // What earlier heats left on disk would slow the later ones.
    const session = await page.createCDPSession();
    const afresh =
      <Name extends 'drain' | 'plainDrain' | 'scheduleMany' | 'rawPuts'>(
        name: Name,
        ...args: Parameters<Heats[Name]>
      ) =>
      async () => {
        await session.send('Storage.clearDataForOrigin', {
          origin: new URL(page.url()).origin,
          storageTypes: 'indexeddb',
        });
        return (await heat(page, name, ...args)) as number;
      };
    let filled: Promise<unknown> | undefined;
    const firstRun = (name: string) => async () => {
      filled ??= heat(page, 'fill', 'large', 100_000).then(() => heat(page, 'fill', 'small', 100));
      return filled.then(() => heat(page, 'firstRun', name));
    };
    const drain = (measure: Measure) => afresh('drain', 5000, measure);
    const declare = (measure: Measure) => afresh('scheduleMany', 10_000, measure);
    return rowsOf([
      ['Drain 5,000 due one-offs', 'ms', '4x', 5, drain('total'), ['a plain idb queue', afresh('plainDrain', 5000)]],
      ['scheduleMany of 10,000', 'ms', '0.67x', 7, declare('total'), ['raw puts', afresh('rawPuts', 10_000)]],
      ['The longest task in the drain', 'ms', 'under 50 ms', 3, drain('longest task')],
      ['The longest task in scheduleMany', 'ms', 'under 50 ms', 3, declare('longest task')],
      ['Start to the first run, 100,000 stored', 'ms', '0.5x', 9, firstRun('large'), ['100 stored', firstRun('small')]],
    ]);
  });
}

export async function benchChromiumAtRest(): Promise<Row[]> {
  const [ours, value] = await inChromium({ fakeTime: true }, (open, browser) => {
    const waking = (side: 'misfire' | 'croner') => async (round: number) => {
      const page = await open();
      await heat(page, 'doze', side);
      await delay(1150 + 300 * round);
      await browser.closeLid(8);
      return heat(page, 'wakeMs').finally(() => page.close());
    };
    return race(3, waking('misfire'), waking('croner'));
  });

  const [peer, hidden, visible] = await inChromium({}, async (open) => {
    const pages: Page[] = [];
    for (const side of ['croner', 'misfire', 'misfire'] as const) {
      pages.push(await open());
      await heat(pages[pages.length - 1], 'idle', side);
    }
    const count = () => Promise.all(pages.map((page) => heat(page, 'counts')));
    await delay(11_500);
    const before = await count();
    await delay(60_000);
    const after = await count();
    if (after.map(({ visibility }) => visibility).join() !== 'hidden,hidden,visible')
      throw new Error('The tabs were not hidden as planned.');
    return after.map(({ timers, transactions }, index) => ({
      timers: timers - before[index].timers,
      transactions: transactions - before[index].transactions,
    }));
  });
  const croner = { name: 'croner', value: peer.timers };
  return [
    { work: 'Waking to the first catch-up run', unit: 'ms', ours, peer: { name: 'croner', value }, target: '1 s' },
    {
      work: 'Idle with 10,000 schedules, visible',
      unit: 'timers/min',
      ours: visible.timers,
      peer: croner,
      target: '60',
    },
    { work: 'The same, hidden', unit: 'timers/min', ours: hidden.timers, peer: croner, target: '6' },
    { work: 'The same, on the store', unit: 'transactions/min', ours: visible.transactions, target: '2' },
  ];
}

/** localStorage has no room for the larger sizes. */
export function benchChromiumWide() {
  return inChromium({}, async (open) => {
    const page = await open();
    const methods = {};
    for (const [store, sizes] of [
      ['IndexedDB', [100, 10_000, 100_000]],
      ['localStorage', [100, 10_000]],
    ] as const) {
      for (const size of sizes)
        methods[`${store}, ${size.toLocaleString('en')}`] = await heat(page, 'methods', store, size);
    }
    const backlogs = {
      'IndexedDB, 10,000': await heat(page, 'backlogs', 'IndexedDB', 10_000),
      'localStorage, 2,000': await heat(page, 'backlogs', 'localStorage', 2000),
    };
    return { methods, backlogs };
  });
}
