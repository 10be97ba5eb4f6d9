import { expose } from 'comlink';
import { JOBS } from '../methods.js';

expose(JOBS);
