import { fileURLToPath } from 'node:url';
import { runInThisContext } from 'node:vm';
import { build, type Rolldown } from 'vite';
import { expect, test } from 'vitest';
import { alias } from '../../vite.config.js';
import type { simulate } from './simulate.js';

const [firstSeed, lastSeed = firstSeed] = (process.env.SEEDS ?? '1-200').split('-').map(Number);

/** The simulation as one bundle, which runs faster, with a piece of the core exchanged if need be. */
async function load(piece?: RegExp, replacement = ''): Promise<typeof simulate> {
  let exchanges = 0;
  const mutate = (code: string, id: string) =>
    piece && id.includes('/src/') ? code.replace(piece, () => (exchanges++, replacement)) : code;
  const [{ output }] = (await build({
    configFile: false,
    logLevel: 'silent',
    resolve: { alias },
    plugins: [{ name: 'mutate', enforce: 'pre', transform: mutate }],
    build: {
      write: false,
      minify: false,
      lib: { entry: fileURLToPath(new URL('simulate.ts', import.meta.url)), formats: ['iife'], name: 'bundle' },
    },
  })) as Rolldown.RolldownOutput[];
  expect(exchanges).toBe(piece ? 1 : 0);
  return runInThisContext(`(() => { ${output[0].code}; return bundle.simulate; })()`);
}

test(`seeds ${firstSeed} to ${lastSeed} keep every promise`, async () => {
  const run = await load();
  const failures: string[] = [];
  let total = 0;
  for (let seed = firstSeed; seed <= lastSeed; seed++) {
    const { violations, trace, runs } = await run(seed);
    total += runs;
    if (firstSeed === lastSeed) console.log(trace.join('\n'));
    if (violations.length > 0) failures.push(`${violations[0]}. Replay: SEEDS=${seed} npm run test:simulation`);
  }
  expect(failures).toEqual([]);
  expect(total).toBeGreaterThan(10 * (lastSeed - firstSeed + 1));
});

test.runIf(firstSeed < lastSeed)('a seed replays exactly', async () => {
  const run = await load();
  expect(await run(firstSeed)).toEqual(await run(firstSeed));
});

test.runIf(firstSeed < lastSeed).each([
  ['the token check', /stored\.attempt === run\.attempt && /, '', /^(outcome|once|overlap)/],
  ['the lease grace after sleep', /observer\.awakeForMs >= GRACE_MS/, 'true', /its owner was well|^overlap/],
  [
    'the claim commit',
    /ledger\.update\(entry, record, appetite\.notBefore\);/,
    'if (!run || Math.random() > 0.1) ledger.update(entry, record, appetite.notBefore);',
    /^(once|overlap|pause|never lost)/,
  ],
])('breaking %s is caught', async (_, piece, replacement, expected) => {
  const run = await load(piece, replacement);
  let caught: string | undefined;
  for (let seed = 1; seed <= 500 && !caught; seed++)
    caught = (await run(seed)).violations.find((text) => expected.test(text));
  expect(caught).toMatch(expected);
});
