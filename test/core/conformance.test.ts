import { memoryStore } from 'misfire';
import { storeConformance } from 'misfire/testing';
import { expect, test, vi } from 'vitest';

test.each(storeConformance())('the memory store $name', async (check) => {
  const store = memoryStore();
  await expect(check.run(() => store)).resolves.toBeUndefined();
});

test('a store that forgets fails every check that writes', async () => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  const forgetful = () => ({ ...memoryStore(), transact: (begin) => memoryStore().transact(begin) });
  const results = await Promise.allSettled(storeConformance().map((check) => check.run(forgetful)));
  expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
});
