export { type ConformanceCheck, storeConformance } from './store-conformance.js';
export { type TestClock, testClock } from './test-clock.js';
