// Builds pages with vite and serves them on loopback.
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { extname, join, normalize } from 'node:path';
import { build, type InlineConfig, mergeConfig } from 'vite';
import { alias } from '../../vite.config.js';

export interface Site {
  /** Ends with a slash. Each site has a port, and so an origin and storage, of its own. */
  readonly url: string;
  close(): Promise<void>;
}

const TYPES = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.json': 'application/json',
  '.webmanifest': 'application/manifest+json',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
};

/** Builds every HTML page in `root` against the package's source, and serves the result. */
export async function buildSite(root: string, overrides: InlineConfig = {}): Promise<Site> {
  const outDir = await mkdtemp(join(tmpdir(), 'misfire-site-'));
  const input = (await readdir(root)).filter((name) => name.endsWith('.html')).map((name) => join(root, name));
  const config: InlineConfig = {
    configFile: false,
    root,
    base: './',
    logLevel: 'error',
    resolve: { alias },
    worker: { format: 'es' },
    build: { outDir, emptyOutDir: true, minify: false, target: 'es2022', rolldownOptions: { input } },
  };
  await build(mergeConfig(config, overrides));
  const site = await serve(outDir);
  return { url: site.url, close: () => site.close().then(() => rm(outDir, { recursive: true })) };
}

export async function serve(directory: string): Promise<Site> {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? '/', 'http://127.0.0.1');
    const file = join(directory, normalize(pathname.endsWith('/') ? `${pathname}index.html` : pathname));
    readFile(file).then(
      (body) => response.writeHead(200, { 'content-type': TYPES[extname(file)] ?? 'text/plain' }).end(body),
      () => response.writeHead(404).end(),
    );
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
