// The Worker that times every public method in an object that already holds many schedules.
import type { DurableObjectNamespace, DurableObjectState } from '@cloudflare/workers-types';
import { type AlarmInfo, createDurableScheduler, type DurableScheduler } from 'misfire/cloudflare';
import { JOBS, timeMethods } from './methods.js';

export class Wide {
  readonly #ctx: DurableObjectState;
  readonly #scheduler: DurableScheduler;

  constructor(ctx: DurableObjectState) {
    this.#ctx = ctx;
    this.#scheduler = createDurableScheduler(ctx, { jobs: JOBS });
  }

  alarm(info?: AlarmInfo): Promise<void> {
    return this.#scheduler.alarm(info);
  }

  async fetch(request: Request): Promise<Response> {
    const size = (await request.json()) as number;
    return Response.json(await timeMethods(this.#scheduler, size, () => this.#ctx.storage.sync()));
  }
}

export default {
  fetch: (request: never, { WIDE }: { WIDE: DurableObjectNamespace }) => WIDE.get(WIDE.newUniqueId()).fetch(request),
};
