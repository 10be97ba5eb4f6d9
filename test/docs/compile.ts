import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const PLATFORMS = {
  browser: { lib: ['es2022', 'esnext.disposable', 'dom'], types: [] },
  cloudflare: { lib: ['es2022'], types: ['@cloudflare/workers-types'] },
};

export type Platform = keyof typeof PLATFORMS;

const ENTRY_POINTS = {
  misfire: [join(ROOT, 'src/index.ts')],
  'misfire/browser': [join(ROOT, 'adapters/browser/index.ts')],
  'misfire/web-worker': [join(ROOT, 'adapters/web-worker/index.ts')],
  'misfire/cloudflare': [join(ROOT, 'adapters/durable-object/index.ts')],
  'misfire/testing': [join(ROOT, 'src/testing/index.ts')],
};

/**
 * Type-checks `roots` as a user's strict project would, with the rest of `files` there to be imported. Returns each
 * error as `tsc` prints it, beginning with the path of its file.
 */
export function compile(platform: Platform, files: Record<string, string>, roots = Object.keys(files)): string[] {
  const folder = mkdtempSync(join(tmpdir(), 'misfire-docs-'));
  const compilerOptions = {
    ...PLATFORMS[platform],
    target: 'es2022',
    module: 'preserve',
    moduleDetection: 'force',
    strict: true,
    skipLibCheck: true,
    noEmit: true,
    paths: ENTRY_POINTS,
  };
  try {
    symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
    writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files: roots }));
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
    const { status, stdout, stderr, error } = spawnSync(process.execPath, [tsc, '--pretty', 'false'], {
      cwd: folder,
      encoding: 'utf8',
    });
    if (status !== 0 && !stdout) throw new Error(`tsc did not run: ${stderr}`, { cause: error });
    return stdout.split(/\n(?! )/).filter((message) => message.trim() !== '');
  } finally {
    rmSync(folder, { recursive: true });
  }
}
