// Drives the fixture's page from a test.
import { fileURLToPath } from 'node:url';
import type { Page } from 'puppeteer-core';
import { afterAll, afterEach, beforeAll, expect, type TestContext, vi } from 'vitest';
import { type LaunchOptions, TestBrowser } from '../support/browser.js';
import { browserName } from '../support/programs.js';
import { buildSite, type Site } from '../support/site.js';
import type { LabScheduler, Seen, Setup } from './fixture/lab.js';

export const STORES = ['IndexedDB', 'localStorage'] as const;

/** Only a failing test waits this long. */
export const PATIENCE = { timeout: 20_000, interval: 50 };

export class Tab {
  readonly page: Page;
  readonly setup: Setup;

  /** The page's scheduler. Arguments, results and errors cross as JSON. */
  readonly scheduler = new Proxy({} as Omit<LabScheduler, 'on'>, {
    get:
      (_, method: string) =>
      async (...args: unknown[]) => {
        const call = (method: string, args: unknown[]) =>
          window.lab.scheduler[method](...args)
            .then(
              (result: unknown) => ({ result }),
              (error: unknown) => ({ error }),
            )
            .then(window.lab.toText);
        const { result, error } = JSON.parse(await this.page.evaluate(call, method, args)).value;
        if (error) throw Object.assign(new Error(), error);
        return result;
      },
  });

  constructor(page: Page, setup: Setup) {
    this.page = page;
    this.setup = setup;
  }

  async load(url = this.page.url()): Promise<this> {
    await this.page.goto(url);
    await this.page.evaluate((setup) => window.lab.create(setup), this.setup);
    return this;
  }

  async start(): Promise<this> {
    await this.scheduler.start();
    return this;
  }

  /** The events of one type so far, or only those about one schedule. */
  async seen<Type extends keyof Seen>(type: Type, scheduleId?: string): Promise<Seen[Type][]> {
    const read = (type: string) => window.lab.toText(window.lab.seen.filter((event) => event.type === type));
    const payloads = JSON.parse(await this.page.evaluate(read, type)).value.map(({ payload }) => payload);
    return payloads.filter((payload) => !scheduleId || payload.scheduleId === scheduleId);
  }

  /** The same, once there are at least `count`. */
  async until<Type extends keyof Seen>(type: Type, count = 1, scheduleId?: string): Promise<Seen[Type][]> {
    const check = async () => {
      const events = await this.seen(type, scheduleId);
      expect(events.length, `${type} events`).toBeGreaterThanOrEqual(count);
      return events;
    };
    return vi.waitFor(check, PATIENCE);
  }

  /** Waits until the store has this many finished schedules. */
  async finished(count: number): Promise<void> {
    const counted = () => window.lab.scheduler.list({ state: 'finished' }).then(({ length }) => length);
    await vi.waitFor(async () => expect(await this.page.evaluate(counted)).toBe(count), { ...PATIENCE, interval: 200 });
  }

  /** Lets the `hold` jobs finish. */
  release(): Promise<void> {
    return this.page.evaluate(() => window.lab.workers.at(-1)?.postMessage('release'));
  }

  now(): Promise<number> {
    return this.page.evaluate(() => Date.now());
  }

  spawned(): Promise<number> {
    return this.page.evaluate(() => window.lab.workers.length);
  }
}

/** Gives a test file one browser and one site. Each test's tabs share a store name, and are closed after it. */
export function useBrowser(options: LaunchOptions = {}) {
  const pages = new Map<string, Page[]>();
  const world = {
    browser: undefined as unknown as TestBrowser,
    site: undefined as unknown as Site,
    async open({ task }: TestContext, setup: Partial<Setup> = {}, url?: string): Promise<Tab> {
      const page = await world.browser.driver.newPage();
      pages.set(task.id, [...(pages.get(task.id) ?? []), page]);
      return new Tab(page, { name: task.id, ...setup }).load(url ?? world.site.url);
    },
  };
  beforeAll(async () => {
    world.site = await buildSite(fileURLToPath(new URL('fixture', import.meta.url)));
    world.browser = await TestBrowser.launch(options);
  });
  afterEach(async ({ task }) => {
    for (const page of pages.get(task.id) ?? []) if (page.browser().connected && !page.isClosed()) await page.close();
  });
  afterAll(async () => {
    await world.browser?.close();
    await world.site?.close();
  });
  return world;
}

export function needsChromium(context: TestContext): void {
  if (browserName !== 'chromium') skipFor(context, 'It takes a command or a launch flag that only Chromium has.');
}

/** Prints the reason too, since only the verbose reporter shows it. */
export function skipFor({ skip, task }: TestContext, reason: string | undefined): void {
  if (reason === undefined) return;
  process.stderr.write(`Skipping "${task.name}": ${reason}\n`);
  skip(reason);
}

/** Checks a bound that the scheduler promises, and puts the figure in the report. */
export async function expectWithin({ annotate }: TestContext, what: string, ms: number, boundMs: number) {
  await annotate(`${what}: ${Math.round(ms)} ms`);
  expect(ms, what).toBeLessThanOrEqual(boundMs);
}
