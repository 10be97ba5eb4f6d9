export { exposeJobs } from './expose-jobs.js';
