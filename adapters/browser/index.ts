export { indexedDbStore } from '../indexeddb/indexeddb-store.js';
export { localStorageStore } from '../local-storage/local-storage-store.js';
export { workerJobs } from '../web-worker/worker-jobs.js';
export { type BrowserSchedulerOptions, createBrowserScheduler } from './create-browser-scheduler.js';
