// The built demo under a sub-path, and a visitor who fails a test over any error or any request that leaves the site.
import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { Page } from 'puppeteer-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { type LaunchOptions, TestBrowser } from '../support/browser.js';
import { type Site, serve } from '../support/site.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const VITE = join(ROOT, 'node_modules/vite/bin/vite.js');

const SUB_PATH = 'apps/misfire/';

/** Long enough for a busy machine. No test is about speed. */
export const PATIENCE = { timeout: 60_000, interval: 100 };

export interface Demo {
  readonly browser: TestBrowser;
  /** Each test has an origin, and so storage, of its own. */
  readonly site: Site;
  readonly url: string;
  /** Opens a tab, and waits until both timelines and the form are ready. */
  open(url?: string): Promise<Page>;
}

/** Registers the hooks that a test file needs. */
export function useDemo(options: LaunchOptions = {}): Demo {
  let folder: string;
  let browser: TestBrowser;
  let site: Site;
  let pages: Page[];
  let complaints: string[];

  beforeAll(async () => {
    folder = await mkdtemp(join(tmpdir(), 'misfire-demo-'));
    // The command itself, because inside the test runner vite would build for NODE_ENV=test.
    await promisify(execFile)(process.execPath, [VITE, 'build', '--outDir', join(folder, SUB_PATH)], {
      cwd: ROOT,
      env: { ...process.env, NODE_ENV: 'production' },
    });
    browser = await TestBrowser.launch(options);
  });
  afterAll(async () => {
    await browser?.close();
    await rm(folder, { recursive: true, force: true });
  });
  beforeEach(async () => {
    site = await serve(folder);
    pages = [];
    complaints = [];
  });
  afterEach(async () => {
    const heard = [...complaints];
    for (const page of pages) if (!page.isClosed()) await page.close();
    await site.close();
    expect(heard).toEqual([]);
  });

  return {
    get browser() {
      return browser;
    },
    get site() {
      return site;
    },
    get url() {
      return site.url + SUB_PATH;
    },
    async open(url = site.url + SUB_PATH) {
      const page = await browser.driver.newPage();
      pages.push(page);
      watch(page, new URL('.', url).href, complaints);
      await page.setViewport({ width: 1280, height: 900 });
      // A smooth scroll would move a button from under the pointer.
      await page.emulateMediaFeatures([{ name: 'prefers-reduced-motion', value: 'reduce' }]);
      await page.goto(url);
      await ready(page);
      return page;
    },
  };
}

function watch(page: Page, home: string, complaints: string[]): void {
  page.on('console', (message) => {
    if (message.type() === 'error' || message.type() === 'warn') complaints.push(`console: ${message.text()}`);
  });
  page.on('pageerror', (error) => complaints.push(`uncaught: ${String(error)}`));
  page.on('request', (request) => {
    const url = request.url();
    if (!url.startsWith(home) && !url.startsWith('data:')) complaints.push(`request: ${url}`);
  });
}

export async function ready(page: Page): Promise<void> {
  for (const selector of ['#preset-timeline .lane', '#live-timeline .lane', '#preview li']) {
    await expect.poll(() => countOf(page, selector), PATIENCE).toBeGreaterThan(0);
  }
}

export function textsOf(page: Page, selector: string): Promise<string[]> {
  return page.$$eval(selector, (elements) => elements.map((element) => (element.textContent ?? '').trim()));
}

export async function countOf(page: Page, selector: string): Promise<number> {
  return (await textsOf(page, selector)).length;
}

export function expectText(page: Page, selector: string) {
  return expect.poll(async () => (await textsOf(page, selector)).join('\n'), PATIENCE);
}

/** The selector of a live lane. */
export function lane(id: string): string {
  return `#live-timeline .lane[data-id="${id}"]`;
}

/** Waits for a row of "Which tab ran what", written as `schedule | tab | result`. */
export async function expectRun(page: Page, row: RegExp): Promise<void> {
  const rows = () =>
    page.$$eval('#run-log tr', (all) =>
      all.map(({ cells }) =>
        Array.from(cells, (cell) => cell.textContent)
          .slice(1)
          .join(' | '),
      ),
    );
  await expect.poll(rows, PATIENCE).toContainEqual(expect.stringMatching(row));
}

export async function fill(page: Page, selector: string, text: string): Promise<void> {
  await page.focus(selector);
  await page.$eval(selector, (input) => (input as HTMLInputElement).select());
  await page.keyboard.press('Backspace');
  if (text) await page.keyboard.sendCharacter(text);
}

/** Lanes change height as their sentences do, so a pointer could miss. */
export async function press(page: Page, selector: string): Promise<void> {
  await page.focus(selector);
  await page.keyboard.press('Enter');
}
