import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { storeConformance } from 'misfire/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { alias } from '../../vite.config.js';
import { expectedOf, parseCases } from '../cases/play.js';
import { Workerd } from '../support/workerd.js';
import { bundleWorker } from '../support/workerd-bundle.js';

const cases = parseCases(readFileSync(new URL('../cases/tables.jsonl', import.meta.url), 'utf8'));
let workerd: Workerd;

beforeAll(async () => {
  const script = await bundleWorker(fileURLToPath(new URL('fixtures/store-worker.ts', import.meta.url)), alias);
  // The test clock yields through a MessageChannel, which older dates lack.
  workerd = new Workerd({ script, objects: { BARE: 'Bare' }, compatibilityDate: '2025-08-15' });
  await workerd.start();
});
afterAll(() => workerd.close());

test.each(storeConformance())('the SQL store $name', async ({ name }) => {
  expect(await workerd.post('/', { check: name })).toBe('passed');
});

test.each(cases)('$id on the SQL store', async (given) => {
  for (const windowsAre of ['sleep', 'restart'])
    expect(await workerd.post('/', { given, windowsAre }), windowsAre).toEqual(expectedOf(given));
});
