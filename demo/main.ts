import { mountForm } from './form/form-section.js';
import { mountLive } from './live/live-section.js';
import { mountLid } from './simulated/lid-section.js';
import { mountPresets } from './simulated/presets-section.js';

const [current] = await Promise.all([mountLive(), mountPresets()]);
mountLid(current);
await mountForm(current);

// Only the build has a service worker: under the dev server it would serve stale source.
if (import.meta.env.PROD) await navigator.serviceWorker?.register('./service-worker.js');
