// Needs `npm run build`, and `npm ci` in this folder.
import { fileURLToPath } from 'node:url';
import { Workerd, type WorkerdOptions } from '../support/workerd.js';
import { bundleWorker } from '../support/workerd-bundle.js';
import type { Bill } from '../support/workerd-meter.js';
import type { Row } from './row.js';
import type { Heat } from './workerd-race.js';
import type { Timings } from './workerd-wide.js';

const COUNT = 5000;
const ROUNDS = 3;

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));
const median = (values: number[]): number => [...values].sort((a, b) => a - b)[values.length >> 1];

async function serving<Value>(
  fixture: string,
  options: Omit<WorkerdOptions, 'script'>,
  use: (workerd: Workerd) => Promise<Value>,
): Promise<Value> {
  const built = { find: 'misfire/cloudflare', replacement: path('../../dist/adapters/durable-object/index.js') };
  const script = await bundleWorker(path(fixture), [built]);
  const workerd = new Workerd({ script, compatibilityDate: '2026-01-01', ...options });
  try {
    return await use(await workerd.start());
  } finally {
    await workerd.close();
  }
}

/** Beside `Scheduler` from `agents/schedules`, in one workerd. */
export async function benchWorkerd(): Promise<Row[]> {
  // The flag is for the peer.
  const options = { objects: { OURS: 'Ours', PEER: 'Peer' }, compatibilityFlags: ['nodejs_compat'] };
  return serving('workerd-race.ts', options, async (workerd) => {
    const heat = <Answer>(side: Heat['side'], work: Heat['work'], count: number) =>
      workerd.post<Answer>('/', { side, work, count });
    const row = (work: string, unit: string, ours: number, value: number, target: string): Row => ({
      work,
      unit,
      ours,
      peer: { name: 'agents', value },
      target,
    });

    // The sides take turns, so that a busy stretch of the machine slows both.
    const race = async (work: Heat['work']): Promise<[ours: number, peer: number]> => {
      const [ours, peer]: number[][] = [[], []];
      for (const side of ['OURS', 'PEER'] as const) await heat(side, work, 500);
      for (let round = 0; round < ROUNDS; round++) {
        ours.push(await heat('OURS', work, COUNT));
        peer.push(await heat('PEER', work, COUNT));
      }
      return [median(ours), median(peer)];
    };
    const [ours, peer] = [await heat<Bill>('OURS', 'bill', COUNT), await heat<Bill>('PEER', 'bill', COUNT)];
    return [
      row('5,000 awaited schedule calls', 'ms', ...(await race('declare')), '10x'),
      row('Drain 5,000 due one-offs', 'ms', ...(await race('drain')), '4x'),
      row('Rows read for one run among 5,000 pending', 'rows', ours.read, peer.read, '20'),
      row('Rows written for one run among 5,000 pending', 'rows', ours.written, peer.written, '5'),
    ];
  });
}

/** Every public method, for one call, among 100, 10,000 and 100,000 schedules. */
export async function benchWorkerdWide(): Promise<Row[]> {
  return serving('workerd-wide.ts', { objects: { WIDE: 'Wide' } }, async (workerd) => {
    // The first object only warms the code up.
    await workerd.post('/', 100);
    const bySize = new Map<number, Timings>();
    for (const size of [100, 10_000, 100_000]) bySize.set(size, await workerd.post('/', size));
    return Object.keys(bySize.get(100) ?? {}).flatMap((work) =>
      Array.from(bySize, ([size, timings]) => ({
        work: `${work}, among ${size.toLocaleString('en')}`,
        unit: 'ms',
        ours: median(timings[work]),
      })),
    );
  });
}
