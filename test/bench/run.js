// Node 20 does not read TypeScript, so vite loads the benchmark.
import { fileURLToPath } from 'node:url';
import { createServer } from 'vite';

const loader = await createServer({
  configFile: false,
  server: { middlewareMode: true, ws: false, watch: null },
  optimizeDeps: { noDiscovery: true },
});
try {
  const { main } = await loader.ssrLoadModule(fileURLToPath(new URL('main.ts', import.meta.url)));
  await main(process.argv.slice(2));
} finally {
  await loader.close();
}
