import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { compile, type Platform, ROOT } from './compile.js';

const DOCS = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md'));
const PAGES = ['README.md', ...DOCS.map((name) => `docs/${name}`)];

/** What the examples use of libraries that are not installed. */
const DECLARATIONS = `
declare module 'react' {
  export function useSyncExternalStore<Snapshot>(
    subscribe: (onChange: () => void) => () => void,
    getSnapshot: () => Snapshot,
    getServerSnapshot?: () => Snapshot,
  ): Snapshot;
}`;

const read = (page: string) => readFileSync(join(ROOT, page), 'utf8');
const proseOf = (page: string) => read(page).replace(/^ *```[^]*?^ *```/gm, '');

/** Each page is a folder, and each block a file in it: named by its first line, or else by where it begins. */
function examplesOf(page: string): { path: string; code: string; platform: Platform }[] {
  const text = read(page);
  return Array.from(text.matchAll(/^ *```ts\n([^]*?)^ *```/gm), ({ 1: code, index }) => {
    const name = /^ *\/\/ ([\w.-]+\.ts)\n/.exec(code)?.[1] ?? `line-${text.slice(0, index).split('\n').length}.ts`;
    const platform = /'(cloudflare:workers|misfire\/cloudflare)'/.test(code) ? 'cloudflare' : 'browser';
    return { path: `${page}/${name}`, code, platform };
  });
}

/** As GitHub makes them from headings. */
function anchorsOf(page: string): string[] {
  return Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

const examples = PAGES.flatMap(examplesOf);

test('no two examples of a page have the same name', () => {
  const paths = examples.map(({ path }) => path);
  expect(paths).toEqual([...new Set(paths)]);
});

test.each(['browser', 'cloudflare'] as const)('the %s examples compile', (platform) => {
  const files = Object.fromEntries(examples.map(({ path, code }) => [path, code]));
  const roots = examples.filter((example) => example.platform === platform).map(({ path }) => path);
  expect(roots).not.toEqual([]);
  expect(compile(platform, { ...files, 'libraries.d.ts': DECLARATIONS }, [...roots, 'libraries.d.ts'])).toEqual([]);
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const links = Array.from(proseOf(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g), ([, link]) => link);
  const broken = links.filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(ROOT, target))) return true;
    return anchor !== undefined && target.endsWith('.md') && !anchorsOf(target).includes(anchor);
  });
  expect(broken).toEqual([]);
});
