import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, createServer } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { TestBrowser } from '../support/browser.js';
import { serve } from '../support/site.js';
import { Workerd } from '../support/workerd.js';
import { bundleWorker } from '../support/workerd-bundle.js';
import { CHECKOUT, commit, createApp, pack, readmeExample, run, tool } from './install.js';

const PATIENCE = { timeout: 60_000 };
const ENTRY_POINTS = {
  misfire: 'createScheduler',
  'misfire/browser': 'createBrowserScheduler',
  'misfire/web-worker': 'exposeJobs',
  'misfire/cloudflare': 'createDurableScheduler',
  'misfire/testing': 'testClock',
};

/** If the types had decayed to `any`, the expected error would not come. */
const TYPE_PROBE = `
import { createScheduler, memoryStore } from 'misfire';
import { testClock } from 'misfire/testing';
const scheduler = createScheduler({ store: memoryStore(), clock: testClock(), jobs: { sync() {} } });
await scheduler.schedule({ job: 'sync', every: '1h' });
// @ts-expect-error
await scheduler.schedule({ job: 'snyc', every: '1h' });
`;

let browser: TestBrowser;
beforeAll(async () => {
  browser = await TestBrowser.launch();
});
afterAll(() => browser.close());

/** Opens the README's app, whose first job prints in the worker at once. */
async function expectExampleToRun(url: string): Promise<void> {
  const [, words] = /console\.log\('(.+?)'\)/.exec(readmeExample('jobs.worker.ts')) ?? [];
  const page = await browser.driver.newPage();
  onTestFinished(() => page.close());
  const [logs, errors]: unknown[][] = [[], []];
  page.on('console', (message) => (message.type() === 'error' ? errors : logs).push(message.text()));
  page.on('pageerror', (error) => errors.push(error));
  await page.goto(url);
  await expect.poll(() => [...logs, ...errors], PATIENCE).toContain(words);
  expect(errors).toEqual([]);
}

describe.each([
  ['npm pack', pack],
  ['a git URL', commit],
])('installed from %s', (_, publish) => {
  let folder: string;
  let specifier: string;
  let app: string;

  beforeAll(async () => {
    folder = realpathSync(mkdtempSync(join(tmpdir(), 'misfire-package-')));
    specifier = await publish(folder);
    app = await createApp(folder, specifier);
  });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  test('it holds the build and no source, and brings three dependencies', () => {
    const names = (path: string) => readdirSync(join(app, path)).filter((name) => !name.startsWith('.'));
    expect(names('node_modules')).toEqual(['comlink', 'croner', 'idb', 'misfire']);
    expect(names('node_modules/misfire').filter((name) => !name.endsWith('.md'))).toEqual([
      'LICENSE',
      'dist',
      'package.json',
    ]);
    expect(names('node_modules/misfire/dist')).toEqual(['adapters', 'src']);
  });

  test("the README's example runs on Vite's dev server", async () => {
    const server = { host: '127.0.0.1', port: 0 };
    const vite = await createServer({ configFile: false, root: app, logLevel: 'error', server });
    onTestFinished(() => vite.close());
    await vite.listen();
    await expectExampleToRun(vite.resolvedUrls?.local[0] as string);
  });

  test("the README's example runs from Vite's production build", async () => {
    await build({ configFile: false, root: app, logLevel: 'error' });
    const site = await serve(join(app, 'dist'));
    onTestFinished(() => site.close());
    await expectExampleToRun(site.url);
  });

  test("the README's Durable Object runs in workerd", async () => {
    const script = await bundleWorker(join(app, 'worker.ts'));
    const workerd = new Workerd({ script, objects: { REMINDERS: 'Reminders' } });
    onTestFinished(() => workerd.close());
    await workerd.start();
    expect(await workerd.post('/', 'Stretch')).toMatchObject({ state: 'active' });
    await expect.poll(() => workerd.lines, PATIENCE).toEqual(['"Stretch"']);
  });

  test.each([
    ['bundler', 'preserve'],
    ['nodenext', 'nodenext'],
  ])('its types resolve under %s, for pages and for Workers', async (moduleResolution, module) => {
    writeFileSync(join(app, 'probe.ts'), TYPE_PROBE);
    // Under nodenext the app's own imports need an extension.
    writeFileSync(join(app, 'page.ts'), readmeExample('main.ts').replace("'./jobs.worker';", "'./jobs.worker.js';"));
    const workersTypes = join(CHECKOUT, 'node_modules/@cloudflare/workers-types/index.d.ts');
    const projects = [
      { lib: ['es2022', 'dom'], files: ['probe.ts', module === 'nodenext' ? 'page.ts' : 'main.ts'] },
      { lib: ['es2022'], files: ['probe.ts', 'worker.ts', workersTypes] },
    ];
    for (const { lib, files } of projects) {
      const compilerOptions = { module, moduleResolution, lib, target: 'es2022', strict: true, types: [] };
      writeFileSync(join(app, 'types.json'), JSON.stringify({ compilerOptions, files }));
      expect(await tool(app, 'tsc', '--noEmit', '--project', 'types.json')).toBe('');
    }
  });

  test.each(Object.entries(ENTRY_POINTS))('importing %s in Node is harmless', async (entryPoint, name) => {
    const script = `
      const before = new Set(Reflect.ownKeys(globalThis));
      const { ${name}: exported } = await import('${entryPoint}');
      await new Promise((resolve) => setImmediate(resolve));
      const globals = Reflect.ownKeys(globalThis).filter((key) => !before.has(key)).map(String);
      const handles = process.getActiveResourcesInfo().filter((type) => !/Req|Immediate/.test(type));
      console.log(JSON.stringify({ exported: typeof exported, globals, handles }));`;
    const printed = await run(app, process.execPath, '--input-type=module', '--eval', script);
    expect(JSON.parse(printed)).toEqual({ exported: 'function', globals: [], handles: [] });
  });

  test('those are all of its entry points', () => {
    const { exports } = JSON.parse(readFileSync(join(app, 'node_modules/misfire/package.json'), 'utf8'));
    const names = Object.keys(exports).map((path) => path.replace('.', 'misfire'));
    expect(names).toEqual([...Object.keys(ENTRY_POINTS), 'misfire/package.json']);
  });

  if (publish !== pack) return;

  test('publint finds nothing', async () => {
    expect(await tool(app, 'publint', '--strict', specifier)).toContain('All good');
  });

  test('arethetypeswrong finds nothing for ES modules', async () => {
    const options = ['--profile', 'esm-only', '--no-definitely-typed', '--format', 'ascii'];
    expect(await tool(app, 'attw', specifier, ...options)).toMatch(/bundler: .*🟢/);
  });
});
