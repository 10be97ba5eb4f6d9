import { exposeJobs } from 'misfire/web-worker';
import { JOBS } from '../methods.js';

exposeJobs(JOBS);
