import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'vite';
import { expect, test } from 'vitest';
import { alias } from '../../vite.config.js';
import { TestBrowser } from '../support/browser.js';
import { needsChromium, PATIENCE } from './tab.js';

const MANIFEST = {
  manifest_version: 3,
  name: 'misfire under test',
  version: '1',
  permissions: ['alarms'],
  background: { service_worker: 'background.js', type: 'module' },
};

test("an extension's alarm drives a schedule by runDue and wakeAt", async (context) => {
  needsChromium(context);
  const outDir = await mkdtemp(join(tmpdir(), 'misfire-extension-'));
  context.onTestFinished(() => rm(outDir, { recursive: true }));
  const entry = fileURLToPath(new URL('fixture/extension.ts', import.meta.url));
  await build({
    configFile: false,
    logLevel: 'error',
    resolve: { alias },
    build: { outDir, lib: { entry, formats: ['es'], fileName: () => 'background.js' } },
  });
  await writeFile(join(outDir, 'manifest.json'), JSON.stringify(MANIFEST));

  const browser = await TestBrowser.launch({ extensions: true });
  context.onTestFinished(() => browser.close());
  const id = await browser.driver.installExtension(outDir);
  const target = await browser.driver.waitForTarget((found) => found.url().endsWith(`${id}/background.js`));
  const worker = await target.worker();
  const ran = async () => (await worker?.evaluate('globalThis.ran')) as number[];
  await expect.poll(ran, PATIENCE).toBeDefined();
  const [first, ...rest] = await ran();
  expect(rest).toEqual([first + 1000, first + 2000]);
});
