declare const self: ServiceWorkerGlobalScope;
/** Written in by the build: see `offline-plugin.ts`. */
declare const BUILD: { version: string; files: string[] };

// Caches belong to the origin, which other sites may share under other paths.
const FAMILY = `misfire-demo ${self.registration.scope} `;
const CACHE = FAMILY + BUILD.version;

async function fill(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(BUILD.files.map((file) => new Request(file, { cache: 'reload' })));
}

async function takeOver(): Promise<void> {
  const stale = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(stale.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function answer(request: Request): Promise<Response> {
  const url = request.url.replace(/\/index\.html(?=$|[?#])/, '/');
  return (await caches.match(url, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true })) ?? fetch(request);
}

// There is no skipWaiting: a tab of the old release may yet need its own files, to replace its worker.
self.addEventListener('install', (event) => event.waitUntil(fill()));
self.addEventListener('activate', (event) => event.waitUntil(takeOver()));
self.addEventListener('fetch', (event) => event.request.method === 'GET' && event.respondWith(answer(event.request)));

export type {};
