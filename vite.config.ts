import { fileURLToPath } from 'node:url';
import { defineConfig, type ViteUserConfig } from 'vitest/config';
import { offline } from './demo/pwa/offline-plugin.js';

const path = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

const ENTRY_POINTS = {
  misfire: path('src/index.ts'),
  'misfire/browser': path('adapters/browser/index.ts'),
  'misfire/web-worker': path('adapters/web-worker/index.ts'),
  'misfire/cloudflare': path('adapters/durable-object/index.ts'),
  'misfire/testing': path('src/testing/index.ts'),
};

/** Lets the demo and the tests import the source by the names that users import the package by. */
export const alias = Object.entries(ENTRY_POINTS).map(([name, file]) => ({
  find: new RegExp(`^${name}$`),
  replacement: file,
}));

// One module for each source file, unminified: an app's bundler takes what it needs.
const library: ViteUserConfig = {
  build: {
    lib: { entry: Object.values(ENTRY_POINTS), formats: ['es'] },
    target: 'es2022',
    minify: false,
    rolldownOptions: {
      external: ['comlink', 'croner', 'idb'],
      output: { preserveModules: true, preserveModulesRoot: path('.'), entryFileNames: '[name].js' },
    },
  },
};

const demo: ViteUserConfig = {
  root: path('demo'),
  base: './',
  resolve: { alias },
  worker: { format: 'es' },
  plugins: [offline()],
};

/** Tests in real platforms wait in real time, so each file gets the machine to itself. */
const real = { fileParallelism: false, testTimeout: 120_000, hookTimeout: 300_000 };

const project = (name: string, options: object = {}) => ({
  resolve: { alias },
  test: { name, include: [`test/${name}/**/*.test.ts`], testTimeout: 60_000, ...options },
});

const tests: ViteUserConfig = {
  test: {
    projects: [
      project('core', { env: { TZ: 'UTC' } }),
      project('simulation', { env: { TZ: 'UTC' }, testTimeout: 3_600_000 }),
      project('dom', { environment: 'happy-dom', env: { TZ: 'UTC' } }),
      project('browser', real),
      project('workerd', real),
      project('demo', real),
      project('package', real),
      project('docs'),
    ],
  },
};

export default defineConfig(({ mode }) => (mode === 'library' ? library : mode === 'test' ? tests : demo));
