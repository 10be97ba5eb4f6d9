import { DurableObject } from 'cloudflare:workers';
import { type Run, SchedulerError, type Timing } from 'misfire';
import { createDurableScheduler } from 'misfire/cloudflare';
import { BadRequest, readBody } from './body.js';

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS inbox (run_id TEXT PRIMARY KEY, text TEXT, sent_at TEXT);
  CREATE TABLE IF NOT EXISTS invoices (run_id TEXT PRIMARY KEY, cents INTEGER, period_from TEXT)`;

/** One tenant's schedules, and its own tables beside them. */
export class Tenant extends DurableObject {
  readonly #sql = this.ctx.storage.sql;

  // A run can be attempted twice, if the object dies half way. Its id stays the same, so a second insert is ignored.
  readonly #scheduler = createDurableScheduler(this.ctx, {
    jobs: {
      remind: ({ id, data, startedAt }: Run<{ text: string }>) => {
        this.#sql.exec('INSERT OR IGNORE INTO inbox VALUES (?, ?, ?)', id, data.text, iso(startedAt));
        console.log(`Reminder: ${data.text}`);
      },
      bill: ({ id, data, scheduledAt }: Run<{ cents: number }>) => {
        this.#sql.exec('INSERT OR IGNORE INTO invoices VALUES (?, ?, ?)', id, data.cents, iso(scheduledAt));
        console.log(`Invoice: ${data.cents} cents for the month from ${iso(scheduledAt)}`);
      },
    },
  });

  constructor(ctx: DurableObjectState, env: Cloudflare.Env) {
    super(ctx, env);
    this.#sql.exec(SCHEMA);
  }

  override alarm(info?: AlarmInvocationInfo): Promise<void> {
    return this.#scheduler.alarm(info);
  }

  override async fetch(request: Request): Promise<Response> {
    try {
      return await this.#route(request);
    } catch (error) {
      // The scheduler's refusals name the field, the value and the fix, so they can be passed on.
      const isRefusal = error instanceof SchedulerError && error.code === 'invalid-input';
      if (isRefusal || error instanceof BadRequest) return Response.json({ error: error.message }, { status: 400 });
      throw error;
    }
  }

  async #route(request: Request): Promise<Response> {
    const path = new URL(request.url).pathname.split('/').slice(3).join('/');
    const route = `${request.method} /${path}`;
    if (route === 'GET /') return Response.json(await this.#overview());
    if (route === 'POST /reminders') return Response.json(await this.#remind(request), { status: 201 });
    if (route === 'PUT /subscription') return Response.json(await this.#subscribe(request));
    const id = /^DELETE \/schedules\/(.+)/.exec(route)?.[1];
    if (id && (await this.#scheduler.unschedule(id))) return new Response(null, { status: 204 });
    return Response.json({ error: `There is nothing for ${route}.` }, { status: 404 });
  }

  async #overview(): Promise<object> {
    return {
      schedules: await this.#scheduler.list(),
      inbox: this.#sql.exec('SELECT text, sent_at AS sentAt FROM inbox ORDER BY sent_at').toArray(),
      invoices: this.#sql.exec('SELECT cents, period_from AS periodFrom FROM invoices ORDER BY period_from').toArray(),
    };
  }

  /** After an outage a repeating reminder comes once, however many were missed. */
  async #remind(request: Request): Promise<object> {
    const { text, ...timing } = await readBody(request, ['text', 'at', 'after', 'cron', 'timeZone']);
    if (typeof text !== 'string' || text === '') throw new BadRequest('text: give the words of the reminder.');
    // `schedule` checks the timing.
    return this.#scheduler.schedule({ ...(timing as unknown as Timing), job: 'remind', data: { text } });
  }

  /** `run-all` bills every month, each with its own `scheduledAt`, however long the outage or far back the start. */
  async #subscribe(request: Request): Promise<object> {
    const { cents, since } = await readBody(request, ['cents', 'since']);
    if (typeof cents !== 'number' || !Number.isSafeInteger(cents) || cents <= 0)
      throw new BadRequest('cents: give the monthly price as a whole number above 0.');
    if (typeof since !== 'string') throw new BadRequest('since: give the first day to bill, such as "2026-01-31".');
    // Declaring again is harmless, and a new price keeps the progress. A new start would change the months billed.
    const current = await this.#scheduler.get('subscription');
    if (current && current.startAt !== Date.parse(since))
      throw new BadRequest('since: differs from the subscription that exists. Delete that one first.');
    return this.#scheduler.schedule({
      id: 'subscription',
      job: 'bill',
      every: '1 month',
      startAt: since,
      misfire: 'run-all',
      data: { cents },
    });
  }
}

function iso(at: number): string {
  return new Date(at).toISOString();
}
