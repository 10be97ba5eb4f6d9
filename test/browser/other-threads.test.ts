// Schedulers that live in a worker themselves.
import { expect, test } from 'vitest';
import { expectWithin, needsChromium, PATIENCE, type Tab, useBrowser } from './tab.js';

const world = useBrowser();
const { open } = world;

/** Resolves to the scope of a service worker that calls `runDue` on `message` and on `periodicsync`. */
function registerServiceWorker({ page, setup }: Tab): Promise<string> {
  return page.evaluate(async (name) => {
    const url = window.lab.schedulerWorkerUrl(name);
    const registration = await navigator.serviceWorker.register(url, { type: 'module', scope: `assets/${name}/` });
    while (registration.active?.state !== 'activated') await new Promise((resolve) => setTimeout(resolve, 20));
    return registration.scope;
  }, setup.name);
}

test('a service worker and a page share one schedule without doubling a run', async (context) => {
  const tab = await open(context);
  const scope = await registerServiceWorker(tab);
  const startAt = (await tab.now()) - 100 * 60_000;
  const backlog = { every: '1m', startAt, count: 60, misfire: 'run-all' } as const;
  await tab.scheduler.schedule({ id: 'shared', job: 'nap', data: 20, overlap: 'allow', ...backlog });
  await tab.page.evaluate(async (scope) => {
    (await navigator.serviceWorker.getRegistration(scope))?.active?.postMessage('run');
    while (!window.lab.seen.some(({ type }) => type === 'elsewhere')) await new Promise((go) => setTimeout(go, 5));
    await window.lab.scheduler.start();
  }, scope);
  await tab.finished(1);

  const [inPage, inWorker] = [await tab.seen('began'), await tab.seen('elsewhere')];
  expect([inPage.length, inWorker.length]).not.toContain(0);
  const minutes = [...inPage, ...inWorker].map(({ scheduledAt }) => (scheduledAt - startAt) / 60_000);
  expect(minutes.sort((a, b) => a - b)).toEqual(Array.from({ length: 60 }, (_, minute) => minute));
});

test('periodicsync wakes a stopped service worker, which runs what a page declared', async (context) => {
  needsChromium(context);
  const tab = await open(context);
  const session = await tab.page.createCDPSession();
  const ids = new Map<string, string>();
  session.on('ServiceWorker.workerRegistrationUpdated', ({ registrations }) => {
    for (const { scopeURL, registrationId } of registrations) ids.set(scopeURL, registrationId);
  });
  await session.send('ServiceWorker.enable');
  const scope = await registerServiceWorker(tab);
  await expect.poll(() => ids.has(scope), PATIENCE).toBe(true);
  await session.send('ServiceWorker.stopAllWorkers');
  await tab.scheduler.schedule({ id: 'a', job: 'nap', data: 0, after: 0 });

  const event = { origin: new URL(scope).origin, registrationId: ids.get(scope) as string, tag: 'misfire' };
  await session.send('ServiceWorker.dispatchPeriodicSyncEvent', event);
  await tab.finished(1);
  expect([await tab.seen('began'), await tab.seen('elsewhere')]).toMatchObject([[], [{ scheduleId: 'a' }]]);
});

test('a scheduler in a dedicated worker runs what a page declares, and is taken over when it ends', async (context) => {
  const tab = await open(context);
  const worker = await tab.page.evaluateHandle(
    (name) => new Worker(window.lab.schedulerWorkerUrl(name), { type: 'module' }),
    tab.setup.name,
  );
  await tab.scheduler.schedule({ id: 'short', job: 'nap', data: 0, after: 0 });
  await tab.finished(1);
  await tab.scheduler.schedule({ id: 'long', job: 'nap', data: 600_000, after: 0 });
  const [, first] = await tab.until('elsewhere', 2);

  await tab.start();
  const goneAt = await tab.now();
  await worker.evaluate((it) => it.terminate());
  const [second] = await tab.until('began');
  expect(second).toMatchObject({ id: first.id, attempt: 2 });
  await expectWithin(context, 'takeover', second.at - goneAt, 2000);
});
