import { race, type Side } from './measure.js';

/** One line of the benchmark's table. Every figure is a median, and less is better. */
export interface Row {
  work: string;
  unit: string;
  ours: number;
  peer?: { name: string; value: number };
  target?: string;
}

export type Contest = [
  work: string,
  unit: string,
  target: string,
  rounds: number,
  ours: Side,
  peer?: [name: string, side: Side],
];

/** `BENCH_ROW` picks the rows whose name contains it. */
export async function rowsOf(contests: Contest[]): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [work, unit, target, rounds, own, peer] of contests) {
    if (!work.includes(process.env.BENCH_ROW ?? '')) continue;
    const [ours, value] = await race(rounds, own, ...(peer ? [peer[1]] : []));
    rows.push({ work, unit, ours, target, ...(peer && { peer: { name: peer[0], value } }) });
  }
  return rows;
}
