import { describe, expect, test } from 'vitest';
import { needsChromium, PATIENCE, STORES, type Tab, useBrowser } from './tab.js';

const world = useBrowser();
const { open } = world;
const LATER = { job: 'note', after: '1h' } as const;

const idsIn = async (tab: Tab) => (await tab.scheduler.list()).map(({ id }) => id);
const origin = () => new URL(world.site.url).origin;

async function expectToRun(tab: Tab) {
  await tab.scheduler.schedule({ id: 'proof', job: 'note', after: 0 });
  expect(await tab.until('attempt-end', 1, 'proof')).toMatchObject([{ outcome: 'succeeded' }]);
}

/** Puts a value into the database behind the scheduler's back. */
function put({ page, setup }: Tab, table: string, value: unknown, key?: string): Promise<unknown> {
  const write = (name: string, table: string, value: unknown, key?: string) =>
    new Promise((resolve) => {
      const request = indexedDB.open(`misfire:${name}`);
      request.onsuccess = () => {
        const transaction = request.result.transaction(table, 'readwrite');
        transaction.objectStore(table).put(value, key ?? undefined);
        transaction.oncomplete = () => resolve(request.result.close());
      };
    });
  return page.evaluate(write, setup.name, table, value, key);
}

/** Replaces text in every item of the store in localStorage, and reloads the page. */
async function edit(tab: Tab, pattern: string, replacement: string): Promise<void> {
  const replace = (name: string, pattern: string, replacement: string) => {
    for (const [key, text] of Object.entries(localStorage))
      if (key.endsWith(name)) localStorage.setItem(key, text.replace(new RegExp(pattern), replacement));
  };
  await tab.page.evaluate(replace, tab.setup.name, pattern, replacement);
  await tab.load();
}

describe.each(STORES)('%s', (store) => {
  test('loses nothing acknowledged when it is full, and carries on when there is room', async (context) => {
    if (store === 'IndexedDB') needsChromium(context);
    // An origin of its own, whose quota has not been looked up yet.
    const url = world.site.url.replace('127.0.0.1', 'localhost');
    const tab = await open(context, { store }, url);
    const session = store === 'IndexedDB' ? await tab.page.createCDPSession() : undefined;
    await session?.send('Storage.overrideQuotaForOrigin', { origin: new URL(url).origin, quotaSize: 1_000_000 });
    await tab.start();

    const { acknowledged, fault } = await tab.page.evaluate(async () => {
      const acknowledged: string[] = [];
      for (let index = 1000; index < 2000; index++) {
        // Random, so that it cannot be compressed.
        const data = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(45_000))));
        const spec = { id: `${index}`, job: 'echo', after: '1h', data } as const;
        const error = await window.lab.scheduler.schedule(spec).then(() => void acknowledged.push(spec.id), Object);
        if (error) return { acknowledged, fault: [error.code, error.cause.name] };
      }
      return { acknowledged };
    });
    expect(fault).toEqual(['store-failed', 'QuotaExceededError']);
    expect(acknowledged.length).toBeGreaterThan(5);
    const stored = () => tab.page.evaluate(async () => (await window.lab.scheduler.list()).map(({ id }) => id));
    expect(await stored()).toEqual(acknowledged);
    await (await tab.load()).start();
    expect(await stored()).toEqual(acknowledged);

    await session?.send('Storage.overrideQuotaForOrigin', { origin: new URL(url).origin });
    expect(await tab.scheduler.unschedule({ all: true })).toBe(acknowledged.length);
    await expectToRun(tab);
  });

  test('reports that site data was cleared, and carries on', async (context) => {
    needsChromium(context);
    const tab = await (await open(context, { store })).start();
    await tab.scheduler.schedule({ id: 'lost', ...LATER });
    const session = await tab.page.createCDPSession();
    await session.send('Storage.clearDataForOrigin', { origin: origin(), storageTypes: 'all' });
    await expect.poll(() => idsIn(tab), PATIENCE).toEqual([]);
    expect(await tab.seen('error')).toMatchObject([{ message: expect.stringContaining('cleared') }]);
    await expectToRun(tab);
  });

  test('sets a damaged record aside, and runs the rest', async (context) => {
    const tab = await open(context, { store });
    await tab.scheduler.scheduleMany(['bad', 'good'].map((id) => ({ id, job: 'note', after: 0 })));
    if (store === 'IndexedDB') await put(tab, 'schedules', { id: 'bad', spec: new Date(0) });
    else await edit(tab, '(r"bad"\\t.{20}).*', '$1');
    await tab.start();
    expect(await tab.until('attempt-end')).toMatchObject([{ scheduleId: 'good', outcome: 'succeeded' }]);
    expect(await idsIn(tab)).toEqual(['good']);
    expect(await tab.seen('error')).toMatchObject([{ code: 'damaged-record' }]);
  });

  test('refuses a newer format, and leaves it as it is', async (context) => {
    const tab = await open(context, { store });
    await tab.scheduler.schedule({ id: 'a', job: 'note', after: 0 });
    const setFormat = (from: number, to: number) =>
      store === 'IndexedDB' ? put(tab, 'notes', { format: to }, 'meta') : edit(tab, `^${from} `, `${to} `);
    await setFormat(1, 2);
    const refusal = { code: 'newer-format' };
    await expect(tab.scheduler.start()).rejects.toMatchObject(refusal);
    await expect(tab.scheduler.unschedule('a')).rejects.toMatchObject(refusal);
    expect(await tab.seen('began')).toEqual([]);
    await setFormat(2, 1);
    expect(await idsIn(tab)).toEqual(['a']);
  });
});

describe('IndexedDB', () => {
  test('opens its connection again when it is closed underneath a transaction', async (context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.schedule({ id: 'kept', ...LATER });
    const closed = await tab.page.evaluateHandle(() => {
      const closed = { count: 0 };
      const { put } = IDBObjectStore.prototype;
      // A browser may drop a connection with no event to tell of it.
      IDBObjectStore.prototype.put = function () {
        IDBObjectStore.prototype.put = put;
        closed.count++;
        this.transaction.db.close();
        this.transaction.abort();
        return this.put({});
      };
      return closed;
    });
    await expectToRun(tab);
    expect(await closed.jsonValue()).toEqual({ count: 1 });
    expect([await idsIn(tab), await tab.seen('error')]).toEqual([['kept', 'proof'], []]);
  });

  test('lets another tab upgrade the database, and then refuses it', async (context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.schedule({ id: 'a', ...LATER });
    const upgrade = (name: string) =>
      new Promise((resolve) => {
        const request = indexedDB.open(`misfire:${name}`, 2);
        request.onsuccess = () => resolve(request.result.version);
      });
    expect(await (await open(context)).page.evaluate(upgrade, tab.setup.name)).toBe(2);
    await expect(tab.scheduler.list()).rejects.toMatchObject({ code: 'newer-format' });
  });

  test('lets another tab delete the database, and carries on', async (context) => {
    const tab = await (await open(context)).start();
    await tab.scheduler.schedule({ id: 'lost', ...LATER });
    const remove = (name: string) =>
      new Promise((resolve) => (indexedDB.deleteDatabase(`misfire:${name}`).onsuccess = () => resolve(true)));
    await (await open(context)).page.evaluate(remove, tab.setup.name);
    await expectToRun(tab);
    expect(await idsIn(tab)).toEqual(['proof']);
  });
});
