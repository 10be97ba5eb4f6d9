import { cpus } from 'node:os';
import { benchBundles, inNode } from './bundles.js';
import { benchChromium, benchChromiumAtRest, benchChromiumWide } from './chromium.js';
import type { Timings } from './methods.js';
import type { Row } from './row.js';
import { benchWorkerd, benchWorkerdWide } from './workerd.js';

const figure = (value: number): string =>
  value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 });

function print(header: string[], lines: string[][]): void {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |`;
  console.log([line(header), `|${'---|'.repeat(header.length)}`, ...lines.map(line), ''].join('\n'));
}

function printRows(rows: Row[]): void {
  print(
    ['Work', 'misfire', 'Beside', 'Ratio', 'Target'],
    rows.map(({ work, unit, ours, peer, target = '' }) => [
      work,
      `${figure(ours)} ${unit}`,
      peer ? `${peer.name}: ${figure(peer.value)}` : '',
      peer ? `${figure(peer.value / ours)}x` : '',
      target,
    ]),
  );
}

function printGrid(columns: Record<string, Timings>): void {
  const timings = Object.values(columns);
  const labels = Object.keys(columns).map((label) => (Number(label) ? figure(Number(label)) : label));
  print(
    ['Milliseconds', ...labels],
    Object.keys(timings[0]).map((work) => [work, ...timings.map((column) => figure(column[work]))]),
  );
}

const PARTS: Record<string, () => Promise<void>> = {
  node: async () => printRows(await inNode('beside')),
  chromium: async () => printRows(await benchChromium()),
  'chromium-rest': async () => printRows(await benchChromiumAtRest()),
  workerd: async () => printRows(await benchWorkerd()),
  bundles: async () => printRows(await benchBundles()),
  async 'node-wide'() {
    const { methods, backlogs, heapGrowth } = await inNode<{
      methods: Record<string, Timings>;
      backlogs: Timings;
      heapGrowth: number;
    }>('wide');
    printGrid(methods);
    printGrid({ 'Memory, 10,000': backlogs });
    console.log(`A million runs changed the heap by ${figure(heapGrowth / 1000)} kB.\n`);
  },
  async 'chromium-wide'() {
    const { methods, backlogs } = await benchChromiumWide();
    printGrid(methods);
    printGrid(backlogs);
  },
  'workerd-wide': async () => printGrid(await benchWorkerdWide()),
};

/** Prints the named parts, or all, as Markdown. */
export async function main(names: string[]): Promise<void> {
  const unknown = names.find((name) => !(name in PARTS));
  if (unknown) throw new Error(`There is no part "${unknown}". Choose from ${Object.keys(PARTS).join(', ')}.`);
  console.log(`Node ${process.versions.node}, ${cpus().length} x ${cpus()[0]?.model}\n`);
  for (const name of names.length > 0 ? names : Object.keys(PARTS)) {
    console.log(`## ${name}\n`);
    await PARTS[name]();
  }
}
