import type { Plugin } from 'vite';

const SERVICE_WORKER = 'service-worker.js';
/** Vite copies `public/` without listing it in the bundle. */
const PUBLIC_FILES = ['manifest.webmanifest', 'icon.svg', 'icon-192.png', 'icon-512.png'];

/** Builds the service worker, gives it the files of this build to keep, and confines the page to its origin. */
export function offline(): Plugin {
  let root = '';
  return {
    name: 'misfire-demo-offline',
    apply: 'build',
    configResolved(config) {
      root = config.root;
    },
    buildStart() {
      this.emitFile({ type: 'chunk', id: `${root}/pwa/service-worker.ts`, fileName: SERVICE_WORKER });
    },
    transformIndexHtml: () => [
      { tag: 'meta', attrs: { 'http-equiv': 'Content-Security-Policy', content: "default-src 'self'" } },
    ],
    generateBundle: {
      order: 'post',
      async handler(_options, bundle) {
        const { [SERVICE_WORKER]: worker, 'index.html': page, ...assets } = bundle;
        if (worker?.type !== 'chunk' || page?.type !== 'asset') return this.error('The page or its worker is missing.');
        // The page names its assets by their hashes, so it changes whenever they do.
        const build = { version: await hashOf(page.source), files: ['./', ...Object.keys(assets), ...PUBLIC_FILES] };
        worker.code = `const BUILD = ${JSON.stringify(build)};\n${worker.code}`;
      },
    },
  };
}

async function hashOf(source: string | Uint8Array): Promise<string> {
  const bytes = typeof source === 'string' ? new TextEncoder().encode(source) : Uint8Array.from(source);
  return new DataView(await crypto.subtle.digest('SHA-256', bytes)).getBigUint64(0).toString(36);
}
