export const range = (length: number, from = 0): number[] => Array.from({ length }, (_, index) => from + index);
export const median = (values: number[]): number => [...values].sort((a, b) => a - b)[values.length >> 1];
export const delay = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export async function timed(work: () => unknown): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Resolves to its figure for one round. */
export type Side = (round: number) => Promise<number>;

/** The median of each side. The sides take turns, so that a busy stretch of the machine slows them all. */
export async function race(rounds: number, ...sides: Side[]): Promise<number[]> {
  const results = sides.map((): number[] => []);
  for (const round of range(rounds))
    for (const [index, side] of sides.entries()) results[index].push(await side(round));
  return results.map(median);
}

/** A job, and the promise of the wall time at which it has been called so many times. */
export function countdown(count: number): { job: () => void; done: Promise<number> } {
  let left = count;
  let finish: (at: number) => void;
  const done = new Promise<number>((resolve) => (finish = resolve));
  return { job: () => (--left === 0 ? finish(Date.now()) : undefined), done };
}
