import { Workerd, type WorkerdOptions } from '../support/workerd.js';
import { bundleWorker } from '../support/workerd-bundle.js';
import type { Bill } from '../support/workerd-meter.js';
import { builtAlias, path } from './built.js';
import { race } from './measure.js';
import type { Timings } from './methods.js';
import type { Row } from './row.js';
import type { Heat } from './workerd-race.js';

const COUNT = 5000;
const ROUNDS = 3;

async function serving<Value>(
  fixture: string,
  options: Omit<WorkerdOptions, 'script'>,
  use: (workerd: Workerd) => Promise<Value>,
): Promise<Value> {
  const script = await bundleWorker(path(fixture), builtAlias);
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

    const times = async (work: Heat['work']) => {
      for (const side of ['OURS', 'PEER'] as const) await heat(side, work, 500);
      const side = (name: Heat['side']) => () => heat<number>(name, work, COUNT);
      return (await race(ROUNDS, side('OURS'), side('PEER'))) as [number, number];
    };
    const [ours, peer] = [await heat<Bill>('OURS', 'bill', COUNT), await heat<Bill>('PEER', 'bill', COUNT)];
    return [
      row('5,000 awaited schedule calls', 'ms', ...(await times('declare')), '10x'),
      row('Drain 5,000 due one-offs', 'ms', ...(await times('drain')), '4x'),
      row('Rows read for one run among 5,000 pending', 'rows', ours.read, peer.read, '20'),
      row('Rows written for one run among 5,000 pending', 'rows', ours.written, peer.written, '5'),
    ];
  });
}

/** Every public method, for one call, among 100, 10,000 and 100,000 schedules. */
export async function benchWorkerdWide(): Promise<Record<string, Timings>> {
  return serving('workerd-wide.ts', { objects: { WIDE: 'Wide' } }, async (workerd) => {
    // The first object only warms the code up.
    await workerd.post('/', 100);
    const bySize: Record<string, Timings> = {};
    for (const size of [100, 10_000, 100_000]) bySize[size] = await workerd.post('/', size);
    return bySize;
  });
}
