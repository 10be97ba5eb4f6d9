import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { expectRun, expectText, PATIENCE, press, ROOT, useDemo, VITE } from './visit.js';

const demo = useDemo();

test('the dev server of `npm start` serves a page whose jobs run', async () => {
  // `--force` starts from no cache, as a fresh clone does.
  const server = spawn(process.execPath, [VITE, '--host', '127.0.0.1', '--port', '0', '--force'], {
    cwd: ROOT,
    env: { ...process.env, NODE_ENV: 'development' },
  });
  const exited = once(server, 'exit');
  onTestFinished(async () => {
    server.kill();
    await exited;
  });
  let output = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (output += chunk));
  const address = () => /http:\/\/127\.0\.0\.1:\d+\//.exec(stripVTControlCharacters(output))?.[0];
  await expect.poll(address, PATIENCE).toBeDefined();

  const page = await demo.open(address());
  await expectText(page, '#preset-timeline .sentence').toContain('Ran both at 10:15');
  await press(page, '#add');
  await expectRun(page, /^water-the-plants \| A \| succeeded/);
});
