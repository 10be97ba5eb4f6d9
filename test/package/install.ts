// Installs the package as a user would, outside the checkout.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

const NOT_SOURCE = ['.git', 'node_modules', 'dist', '.cache', '.wrangler'];

/** Resolves to what the program printed, and rejects with it if the program fails. */
export function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  // Under a git hook these would point git at the checkout.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^GIT_(DIR|INDEX|WORK)/.test(name)));
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env, timeout: 280_000 }, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
    );
  });
}

/** Runs one of the checkout's development tools. */
export function tool(cwd: string, name: string, ...args: string[]): Promise<string> {
  return run(cwd, join(CHECKOUT, 'node_modules', '.bin', name), ...args);
}

/** The working tree, uncommitted changes included, with nothing built. So the checkout's own `dist` is left alone. */
function copySource(to: string): string {
  cpSync(CHECKOUT, to, {
    recursive: true,
    filter: (path) => path === CHECKOUT || !NOT_SOURCE.includes(basename(path)),
  });
  return to;
}

/** Resolves to the path of the tarball. */
export async function pack(folder: string): Promise<string> {
  const source = copySource(join(folder, 'source'));
  symlinkSync(join(CHECKOUT, 'node_modules'), join(source, 'node_modules'));
  const printed = await run(source, 'npm', 'pack', '--silent');
  return join(source, printed.trim().split('\n').at(-1) as string);
}

/** Resolves to the URL of a new repository. */
export async function commit(folder: string): Promise<string> {
  const source = copySource(join(folder, 'source'));
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((one) => [
    '-c',
    one,
  ]);
  await run(source, 'git', 'init', '--quiet');
  await run(source, 'git', 'add', '.');
  await run(source, 'git', ...settings, 'commit', '--quiet', '--message', 'Source');
  return `git+${pathToFileURL(source).href}`;
}

/** The README's block whose first line is `// <name>`. */
export function readmeExample(name: string): string {
  const blocks = readFileSync(join(CHECKOUT, 'README.md'), 'utf8').matchAll(/^```ts\n(.*?)^```/gms);
  const code = Array.from(blocks, ([, block]) => block).find((block) => block.startsWith(`// ${name}\n`));
  if (!code) throw new Error(`The README has no ts block that begins with "// ${name}".`);
  return code;
}

/** Makes an app of the README's examples that has installed `specifier`, and resolves to its folder. */
export async function createApp(folder: string, specifier: string): Promise<string> {
  const app = join(folder, 'app');
  mkdirSync(app);
  writeFileSync(join(app, 'package.json'), JSON.stringify({ name: 'app', private: true, type: 'module' }));
  writeFileSync(
    join(app, 'index.html'),
    '<!doctype html><link rel="icon" href="data:,"><script type="module" src="/main.ts"></script>',
  );
  for (const name of ['jobs.worker.ts', 'main.ts', 'worker.ts']) writeFileSync(join(app, name), readmeExample(name));
  await run(app, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', specifier);
  return app;
}
