import { type Alias, build, type Rolldown } from 'vite';

/** One ES module of a Worker and all that it imports, as a deployment would upload it. */
export async function bundleWorker(entry: string, alias: Alias[] = []): Promise<string> {
  const [{ output }] = (await build({
    configFile: false,
    logLevel: 'error',
    publicDir: false,
    resolve: { alias, conditions: ['workerd', 'worker', 'browser'] },
    build: {
      lib: { entry, formats: ['es'] },
      write: false,
      minify: false,
      target: 'es2022',
      // workerd refuses to start a Worker that imports `node:` modules without the flag for them.
      rolldownOptions: { external: [/^(cloudflare|node):/], output: { codeSplitting: false } },
    },
  })) as Rolldown.RolldownOutput[];
  return output[0].code;
}
