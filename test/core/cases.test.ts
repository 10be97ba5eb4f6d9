import { readFileSync } from 'node:fs';
import { createScheduler, memoryStore, occurrences, type Run } from 'misfire';
import { testClock } from 'misfire/testing';
import { describe, expect, test } from 'vitest';
import { expectedOf, parseCases, play } from '../cases/play.js';

const text = (name: string) => readFileSync(new URL(`../cases/${name}.jsonl`, import.meta.url), 'utf8');

describe.each(['tables', 'rules', 'quartz'])('%s', (name) => {
  test.each(parseCases(text(name)))('$id', async (given) => {
    for (const windowsAre of ['sleep', 'restart'] as const) {
      const store = memoryStore();
      expect(await play(given, () => store, windowsAre), windowsAre).toEqual(expectedOf(given));
    }
  });
});

describe('inputs', () => {
  const DECLARED_AT = '2027-01-04T08:00:00Z';
  const inputs = parseCases<{ spec: object; first?: string[]; refused?: string }>(text('inputs'));

  test.each(inputs.filter(({ first }) => first))('takes $spec', async ({ spec, first = [] }) => {
    const expected = first.map(Date.parse);
    expect([...occurrences(spec as never, { after: DECLARED_AT, limit: first.length })]).toEqual(expected);

    const clock = testClock(DECLARED_AT);
    const ran: number[] = [];
    const scheduler = createScheduler({
      store: memoryStore(),
      clock,
      jobs: { note: (run: Run) => ran.push(run.scheduledAt) },
    });
    await scheduler.schedule({ ...spec, job: 'note' } as never);
    await scheduler.start();
    await clock.advance(expected[expected.length - 1] - clock.now());
    expect(ran).toEqual(expected);
  });

  test.each(inputs.filter(({ refused }) => refused))('refuses $spec', async ({ spec, refused }) => {
    const scheduler = createScheduler({ store: memoryStore(), clock: testClock(DECLARED_AT), jobs: { note() {} } });
    await expect(scheduler.schedule({ ...spec, job: 'note' } as never)).rejects.toMatchObject({
      code: 'invalid-input',
      message: expect.stringContaining(refused as string),
    });
    expect(await scheduler.list()).toEqual([]);
  });
});
