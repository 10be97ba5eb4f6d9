import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { build, type Rolldown } from 'vite';
import { builtAlias, path } from './built.js';
import type { Row } from './row.js';

/** Kilobytes, minified and gzipped, that an app gains from these imports. */
async function sizeOf(imports: string, external: string[]): Promise<number> {
  const { output } = (await build({
    configFile: false,
    logLevel: 'error',
    resolve: { alias: builtAlias },
    plugins: [
      {
        name: 'entry',
        resolveId: (id) => (id === 'entry' ? id : null),
        load: (id) => (id === 'entry' ? `export ${imports}` : null),
      },
    ],
    build: {
      write: false,
      target: 'es2022',
      rolldownOptions: { input: 'entry', external, preserveEntrySignatures: 'strict' },
    },
  })) as Rolldown.RolldownOutput;
  return gzipSync(output[0].code, { level: 9 }).length / 1000;
}

export async function benchBundles(): Promise<Row[]> {
  const browser = "{ createBrowserScheduler, workerJobs } from 'misfire/browser'";
  return [
    {
      work: 'Browser entry without croner, idb and comlink',
      unit: 'kB',
      ours: await sizeOf(browser, ['croner', 'idb', 'comlink']),
      target: '15 kB',
    },
    { work: 'The same with them', unit: 'kB', ours: await sizeOf(browser, []) },
    {
      work: 'Worker entry with comlink',
      unit: 'kB',
      ours: await sizeOf("* from 'misfire/web-worker'", []),
      target: '3 kB',
    },
  ];
}

/** Runs `node-side.ts` as plain JavaScript, so that no loader stands between it and the code that it measures. */
export async function inNode<Result>(part: 'beside' | 'wide'): Promise<Result> {
  const outDir = path('node_modules/.bench');
  await build({
    configFile: false,
    logLevel: 'error',
    resolve: { alias: builtAlias },
    ssr: { noExternal: true },
    build: { ssr: path('node-side.ts'), outDir, rolldownOptions: { output: { entryFileNames: 'node-side.mjs' } } },
  });
  const { stdout } = await promisify(execFile)(process.execPath, ['--expose-gc', `${outDir}/node-side.mjs`, part]);
  return JSON.parse(stdout);
}
