export {
  createDurableScheduler,
  type DurableScheduler,
  type DurableSchedulerOptions,
} from './create-durable-scheduler.js';
export type { AlarmInfo, DurableContext } from './platform.js';
