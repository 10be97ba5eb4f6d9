import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import type { Workerd } from '../support/workerd.js';
import { startExample } from '../support/workerd-example.js';

const PATIENCE = { timeout: 60_000 };
let workerd: Workerd;

beforeAll(async () => {
  workerd = await startExample();
});
afterAll(() => workerd.close());

async function send(method: string, path: string, body?: unknown) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const response = await fetch(workerd.url + path, { method, ...(text && { body: text }) });
  return { status: response.status, body: response.status === 204 ? null : await response.json() };
}
const overview = async (tenant: string) => (await send('GET', `/tenants/${tenant}`)).body;

test('a reminder reaches its own tenant, across a restart', async () => {
  expect((await send('POST', '/tenants/ann/reminders', { text: 'Stretch', after: '1s' })).status).toBe(201);
  await workerd.kill();
  await workerd.start();
  await expect.poll(() => overview('ann'), PATIENCE).toMatchObject({ schedules: [], inbox: [{ text: 'Stretch' }] });
  expect(await overview('bob')).toEqual({ schedules: [], inbox: [], invoices: [] });
});

test('a reminder can be deleted', async () => {
  const { body } = await send('POST', '/tenants/cat/reminders', {
    text: 'Up',
    cron: '@yearly',
    timeZone: 'Asia/Tokyo',
  });
  expect((await send('DELETE', `/tenants/cat/schedules/${body.id}`)).status).toBe(204);
  expect((await send('DELETE', `/tenants/cat/schedules/${body.id}`)).status).toBe(404);
  expect((await overview('cat')).schedules).toEqual([]);
});

test('every month since the start is billed once, at its end', async () => {
  const subscribe = (cents: number, since = '2024-01-31') => send('PUT', '/tenants/dan/subscription', { cents, since });
  await subscribe(900);
  await expect.poll(async () => (await overview('dan')).schedules[0].nextAt, PATIENCE).toBeGreaterThan(Date.now());
  await expect.poll(async () => (await overview('dan')).schedules[0].running, PATIENCE).toBe(false);
  const { invoices, schedules } = await overview('dan');
  const monthEnds = Array.from({ length: invoices.length + 1 }, (_, month) => new Date(Date.UTC(2024, month + 1, 0)));
  expect(schedules[0].nextAt).toBe(monthEnds.pop()?.getTime());
  expect(invoices).toEqual(monthEnds.map((end) => ({ cents: 900, periodFrom: end.toISOString() })));

  expect((await subscribe(1200)).body).toMatchObject({ nextAt: schedules[0].nextAt, data: { cents: 1200 } });
  expect((await subscribe(1200, '2024-02-01')).status).toBe(400);
  expect((await overview('dan')).invoices).toEqual(invoices);
});

test.each([
  ['POST', 'eve/reminders', '{', 'JSON'],
  ['POST', 'eve/reminders', [], 'JSON'],
  ['POST', 'eve/reminders', { after: '1s' }, 'text'],
  ['POST', 'eve/reminders', { text: 'x' }, 'cron'],
  ['POST', 'eve/reminders', { text: 'x', after: 'soon' }, 'after'],
  ['POST', 'eve/reminders', { text: 'x', cron: '0 0 30 2 *' }, '30 2'],
  ['POST', 'eve/reminders', { text: 'x', cron: '@daily', timeZone: 'Mars' }, 'timeZone'],
  ['POST', 'eve/reminders', { text: 'x', after: '1s', job: 'bill' }, 'job'],
  ['POST', 'eve/reminders', { text: 'x'.repeat(70_000), after: '1s' }, 'data'],
  ['PUT', 'eve/subscription', { cents: 0.5, since: '2026-01-01' }, 'cents'],
  ['PUT', 'eve/subscription', { cents: 900 }, 'since'],
  ['PUT', 'eve/subscription', { cents: 900, since: 'spring' }, 'spring'],
  ['GET', 'no%20spaces', undefined, 'name'],
])('bad input %#, to %s %s, is a 400 that says what is wrong', async (method, path, body, word) => {
  expect(await send(method, `/tenants/${path}`, body)).toEqual({
    status: 400,
    body: { error: expect.stringContaining(word) },
  });
  expect((await overview('eve')).schedules).toEqual([]);
});

test('an unknown path is a 404', async () => {
  for (const path of ['/', '/tenants/eve/reminders']) expect((await send('GET', path)).status).toBe(404);
});

test('the start script prints requests that work, and ends on Ctrl-C', async () => {
  const STATE = mkdtempSync(join(tmpdir(), 'misfire-example-'));
  const script = fileURLToPath(new URL('../../demo/worker/start.js', import.meta.url));
  const child = spawn(process.execPath, [script], { env: { ...process.env, PORT: '0', STATE } });
  const closed = once(child, 'close');
  onTestFinished(async () => {
    child.kill();
    await closed;
    rmSync(STATE, { recursive: true, force: true });
  });
  let printed = '';
  child.stdout.on('data', (chunk) => (printed += chunk));
  await vi.waitFor(() => expect(printed).toContain('Ctrl-C'), PATIENCE);

  const requests = [...printed.matchAll(/curl (\S+)(?: -X (\w+))?(?: -d '(.*)')?/g)];
  expect(requests).toHaveLength(3);
  for (const [, url, method, body] of requests)
    expect((await fetch(url, body ? { method: method ?? 'POST', body } : {})).ok, url).toBe(true);
  await vi.waitFor(() => expect(printed).toContain('Invoice: 900 cents'), PATIENCE);

  child.kill('SIGINT');
  expect(await closed).toEqual([0, null]);
  await expect(fetch(requests[0][1])).rejects.toThrow('fetch failed');
});
