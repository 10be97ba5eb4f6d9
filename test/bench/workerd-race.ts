// The Worker in which both schedulers do the same work, each time in a new object.
import { DurableObject } from 'cloudflare:workers';
import type { DurableObjectNamespace } from '@cloudflare/workers-types';
import { Lifecycle } from 'agents/lifecycle';
import { Scheduler } from 'agents/schedules';
import { type AlarmInfo, createDurableScheduler } from 'misfire/cloudflare';
import { type Bill, meter } from '../support/workerd-meter.js';

export interface Heat {
  side: 'OURS' | 'PEER';
  work: 'declare' | 'drain' | 'bill';
  count: number;
}

const HOUR = 3_600_000;

abstract class Contestant extends DurableObject {
  #runsLeft = 0;
  #onDrained = () => {};

  protected abstract add(at: number, index: number): Promise<unknown>;

  protected ran(): void {
    if (--this.#runsLeft === 0) this.#onDrained();
  }

  /** Milliseconds until all are on disk. */
  async declare(count: number, at = Date.now() + HOUR): Promise<number> {
    const startedAt = Date.now();
    for (let index = 0; index < count; index++) await this.add(at, index);
    await this.ctx.storage.sync();
    return Date.now() - startedAt;
  }

  /** Milliseconds from the alarm to the last job. */
  async drain(count: number): Promise<number> {
    await this.#holdingAlarm(() => this.declare(count, Date.now() - 1000));
    const startedAt = Date.now();
    await this.#ring(count);
    return Date.now() - startedAt;
  }

  /** What one run costs, from its alarm to the setting of the next, while `count` others are pending. */
  async bill(count: number): Promise<Bill> {
    const { storage } = this.ctx;
    await this.declare(count);
    await this.#holdingAlarm(() => this.add(Date.now() - 1000, count));
    const rung = this.#ring(1);
    const bill = meter(storage);
    await rung;
    while (((await storage.getAlarm()) ?? 0) < Date.now() + HOUR / 2) await new Promise((wake) => setTimeout(wake, 20));
    return bill();
  }

  /** Keeps what `seed` declares from starting early. */
  async #holdingAlarm(seed: () => Promise<unknown>): Promise<void> {
    const { storage } = this.ctx;
    const { setAlarm } = storage;
    storage.setAlarm = async () => {};
    await seed();
    storage.setAlarm = setAlarm;
  }

  #ring(runs: number): Promise<void> {
    this.#runsLeft = runs;
    void this.ctx.storage.setAlarm(Date.now());
    return new Promise((resolve) => (this.#onDrained = resolve));
  }
}

export class Ours extends Contestant {
  readonly scheduler = createDurableScheduler(this.ctx, { jobs: { note: () => this.ran() } });

  protected add(at: number, index: number): Promise<unknown> {
    return this.scheduler.schedule({ job: 'note', at, data: { index } });
  }

  alarm(info?: AlarmInfo): Promise<void> {
    return this.scheduler.alarm(info);
  }
}

export class Peer extends Contestant {
  readonly scheduler = new Scheduler({ callbacks: { note: () => this.ran() } });
  readonly lifecycle = Lifecycle.install(this).use(this.scheduler);

  protected add(at: number, index: number): Promise<unknown> {
    return this.scheduler.set(new Date(at), 'note', { index });
  }
}

export default {
  async fetch(request: Request, env: Record<Heat['side'], DurableObjectNamespace>): Promise<Response> {
    const { side, work, count } = (await request.json()) as Heat;
    const contestant = env[side].getByName(crypto.randomUUID()) as unknown as Contestant;
    return Response.json(await contestant[work](count));
  },
};
