import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createBrowserScheduler, localStorageStore } from 'misfire/browser';
import { storeConformance } from 'misfire/testing';
import { afterEach, expect, test, vi } from 'vitest';
import { expectedOf, parseCases, play } from '../cases/play.js';

const LATER = { job: 'echo', after: '1h' } as const;

const open = () => localStorageStore('test');
const create = () => createBrowserScheduler({ name: 'test', store: open(), jobs: { echo: () => {} } });
const storedIds = async () => (await create().list()).map(({ id }) => id);
const items = () => Object.fromEntries(Object.keys(localStorage).map((key) => [key, localStorage.getItem(key)]));

afterEach(() => {
  vi.unstubAllGlobals();
  localStorage.clear();
});

/** happy-dom has no quota, so this gives it one: what is stored now, and `room` characters more. */
function limitStorage(room: number): void {
  const real = localStorage;
  const sizeOf = (contents: object) => Object.entries(contents).flat().join('').length;
  const quota = sizeOf(items()) + room;
  const setItem = (key: string, value: string) => {
    if (sizeOf({ ...items(), [key]: value }) > quota) throw new DOMException('Full', 'QuotaExceededError');
    real.setItem(key, value);
  };
  vi.stubGlobal(
    'localStorage',
    new Proxy(real, { get: (_, key) => (key === 'setItem' ? setItem : real[key as string]) }),
  );
}

test.each(storeConformance())('localStorage $name', async (check) => {
  await expect(check.run(open)).resolves.toBeUndefined();
});

const cases = parseCases(readFileSync(join(import.meta.dirname, '../cases/tables.jsonl'), 'utf8'));

test.each(cases)('$id', async (given) => {
  for (const windowsAre of ['sleep', 'restart'] as const) {
    localStorage.clear();
    expect(await play(given, open, windowsAre), windowsAre).toEqual(expectedOf(given));
  }
});

test('a commit that hits the quota changes nothing, and unscheduling makes room', async () => {
  const scheduler = create();
  const data = 'x'.repeat(2000);
  for (const id of ['a', 'b', 'c']) await scheduler.schedule({ id, data, ...LATER });
  limitStorage(0);
  const before = items();
  await expect(scheduler.schedule({ id: 'd', data: data.repeat(9), ...LATER })).rejects.toMatchObject({
    code: 'store-failed',
    cause: { name: 'QuotaExceededError' },
  });
  expect(items()).toEqual(before);
  expect(await scheduler.get('d')).toBeUndefined();

  await scheduler.unschedule('a');
  await scheduler.schedule({ id: 'e', ...LATER });
  expect(await storedIds()).toEqual(['b', 'c', 'e']);
});

test('a journal that has lost its snapshot does not leak into the next one', async () => {
  const scheduler = create();
  for (const id of ['a', 'b', 'c']) await scheduler.schedule({ id, ...LATER });
  localStorage.removeItem('misfire:all:test');
  await create().schedule({ id: 'new', ...LATER });
  expect(await storedIds()).toEqual(['new']);
});

test("it leaves the app's items and other stores alone", async () => {
  localStorage.setItem('theme', 'dark');
  const other = createBrowserScheduler({ name: 'x', store: localStorageStore('2:test'), jobs: { echo: () => {} } });
  for (const id of ['a', 'b']) await other.schedule({ id, ...LATER });
  const before = items();
  await create().schedule({ id: 'c', ...LATER });
  expect(items()).toMatchObject(before);
});

test('where localStorage is absent, calls reject and nothing falls back', async () => {
  const scheduler = create();
  vi.stubGlobal('localStorage', undefined);
  await expect(scheduler.list()).rejects.toMatchObject({
    code: 'store-failed',
    message: expect.stringContaining('indexedDbStore'),
  });
});

test('where IndexedDB is absent, calls reject and nothing falls back', async () => {
  const scheduler = createBrowserScheduler({ name: 'test', jobs: {} });
  await expect(scheduler.list()).rejects.toMatchObject({
    code: 'store-failed',
    message: expect.stringContaining('memoryStore'),
  });
  expect(items()).toEqual({});
});
