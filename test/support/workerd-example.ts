import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { alias } from '../../vite.config.js';
import { Workerd, type WorkerdOptions } from './workerd.js';
import { bundleWorker } from './workerd-bundle.js';

const FOLDER = new URL('../../demo/worker/', import.meta.url);

/** Starts the example Worker as its wrangler config describes it. */
export async function startExample(options: Partial<WorkerdOptions> = {}): Promise<Workerd> {
  const config = JSON.parse(readFileSync(new URL('wrangler.json', FOLDER), 'utf8'));
  const bindings: { name: string; class_name: string }[] = config.durable_objects.bindings;
  return new Workerd({
    script: await bundleWorker(fileURLToPath(new URL(config.main, FOLDER)), alias),
    objects: Object.fromEntries(bindings.map((binding) => [binding.name, binding.class_name])),
    compatibilityDate: config.compatibility_date,
    ...options,
  }).start();
}
