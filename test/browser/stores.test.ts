import { readFileSync } from 'node:fs';
import { storeConformance } from 'misfire/testing';
import { describe, expect, test } from 'vitest';
import { expectedOf, parseCases } from '../cases/play.js';
import { STORES, useBrowser } from './tab.js';

const { open } = useBrowser();
const cases = parseCases(readFileSync(new URL('../cases/tables.jsonl', import.meta.url), 'utf8'));

describe.each(STORES)('%s', (store) => {
  test('passes the conformance suite', async (context) => {
    const { page } = await open(context);
    const outcomes = await page.evaluate(async (store) => {
      const found: Record<string, string> = {};
      for (const check of window.lab.storeConformance()) {
        const checked = check.run(() => window.lab.stores[store](check.name));
        found[check.name] = await checked.then(() => 'passed', String);
      }
      return found;
    }, store);
    expect(outcomes).toEqual(Object.fromEntries(storeConformance().map(({ name }) => [name, 'passed'])));
  });

  test.for(['sleep', 'restart'] as const)('gives the recorded answers after a %s', async (windowsAre, context) => {
    const { page } = await open(context);
    for (const given of cases) {
      const answer = await page.evaluate(
        (given, store, windowsAre) =>
          window.lab.play(given, () => window.lab.stores[store](`${windowsAre} ${given.id}`), windowsAre),
        given,
        store,
        windowsAre,
      );
      expect(answer, given.id).toEqual(expectedOf(given));
    }
  });
});
