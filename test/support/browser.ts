// A real browser, and real ways of putting it to sleep.
import { once } from 'node:events';
import { mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import puppeteer, { type Browser, type Page } from 'puppeteer-core';
import { browserName, findBrowser, findFaketime, isRoot } from './programs.js';

export interface LaunchOptions {
  /** Runs it under libfaketime, so that its wall clock can be moved. Ask `whyNoFakeTime` first. */
  fakeTime?: boolean;
  /** More command-line arguments. */
  args?: string[];
  /** Lets `driver.installExtension` work in Chromium. */
  extensions?: boolean;
}

/** In Chromium this name leads to loopback, and its pages are not a secure context. */
export const INSECURE_HOST = 'insecure.test';

const CHROMIUM_ARGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-component-update',
  '--no-proxy-server',
  `--host-resolver-rules=MAP ${INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost`,
  ...(isRoot ? ['--no-sandbox'] : []),
];

/** The driver's defaults, which would hide what a hidden tab has to live with. */
const UNTHROTTLING_ARGS = [
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
];

/** One profile and one wall clock, which outlive the browser's processes. `BROWSER=firefox` chooses Firefox. */
export class TestBrowser {
  /** Replaced by `restart`. */
  driver!: Browser;

  readonly #folder: string;
  readonly #options: LaunchOptions;
  #offsetSeconds = 0;

  private constructor(folder: string, options: LaunchOptions) {
    this.#folder = folder;
    this.#options = options;
  }

  static async launch(options: LaunchOptions = {}): Promise<TestBrowser> {
    const browser = new TestBrowser(await mkdtemp(join(tmpdir(), 'misfire-browser-')), options);
    await browser.restart();
    return browser;
  }

  /** Opens a tab in front, which hides the others. */
  async open(url: string): Promise<Page> {
    const page = await this.driver.newPage();
    await page.goto(url);
    return page;
  }

  /** Stops every process and moves the wall clock on, while timers stand still. */
  async closeLid(hours: number): Promise<void> {
    this.#signal('SIGSTOP');
    await this.moveClock(hours).finally(() => this.#signal('SIGCONT'));
  }

  /** Stops every process for a real while, so that timers come late, as after sleep on Windows. */
  async suspend(ms: number): Promise<void> {
    this.#signal('SIGSTOP');
    await delay(ms);
    this.#signal('SIGCONT');
  }

  /** Moves the wall clock of this browser alone, forward or back, whether or not it is running. */
  async moveClock(hours: number): Promise<void> {
    if (hours !== 0 && !this.#options.fakeTime) throw new Error('Launch with { fakeTime: true } to move the clock.');
    this.#offsetSeconds += Math.round(hours * 3600);
    // The file is read on every look at the clock, and must never be seen half written.
    const draft = join(this.#folder, 'clock-draft');
    await writeFile(draft, `${this.#offsetSeconds < 0 ? '' : '+'}${this.#offsetSeconds}\n`);
    await rename(draft, join(this.#folder, 'clock'));
  }

  /** Ends every process without warning. */
  async kill(): Promise<void> {
    const child = this.driver.process();
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    const exited = once(child, 'exit');
    if (process.platform === 'win32') await this.driver.close();
    else this.#signal('SIGKILL');
    await exited;
    await this.driver.disconnect();
  }

  /** Kills the browser if it is running, and starts it on the same profile so many hours later. */
  async restart(hoursLater = 0): Promise<void> {
    if (this.driver) await this.kill();
    await this.moveClock(hoursLater);
    const isChromium = browserName === 'chromium';
    // The driver makes the browser the leader of a new process group.
    this.driver = await puppeteer.launch({
      browser: isChromium ? 'chrome' : 'firefox',
      executablePath: await findBrowser(),
      userDataDir: join(this.#folder, 'profile'),
      args: [...(isChromium ? CHROMIUM_ARGS : []), ...(this.#options.args ?? [])],
      ignoreDefaultArgs: UNTHROTTLING_ARGS,
      env: { ...process.env, ...(this.#options.fakeTime && this.#fakeTimeSettings()) },
      ...(this.#options.extensions && { pipe: true, enableExtensions: true }),
      timeout: 90_000,
    });
  }

  async close(): Promise<void> {
    await this.kill();
    await rm(this.#folder, { recursive: true, force: true, maxRetries: 10 });
  }

  #fakeTimeSettings(): NodeJS.ProcessEnv {
    return {
      LD_PRELOAD: findFaketime(),
      FAKETIME_TIMESTAMP_FILE: join(this.#folder, 'clock'),
      FAKETIME_NO_CACHE: '1',
      DONT_FAKE_MONOTONIC: '1',
      // With this workaround on, Chromium does not start.
      FAKETIME_FORCE_MONOTONIC_FIX: '0',
    };
  }

  #signal(signal: NodeJS.Signals): void {
    const pid = this.driver.process()?.pid;
    if (!pid) throw new Error('The browser is not running.');
    process.kill(-pid, signal);
  }
}

/** Freezes a tab as Chromium does one in the background. Resolves to the function that thaws it. */
export async function freeze(page: Page): Promise<() => Promise<void>> {
  const session = await page.createCDPSession();
  await session.send('Page.setWebLifecycleState', { state: 'frozen' });
  return async () => {
    await session.send('Page.setWebLifecycleState', { state: 'active' });
    await session.detach();
  };
}

/** Ends a tab's process in Chromium, with no `pagehide`. */
export async function crash(page: Page): Promise<void> {
  const session = await page.createCDPSession();
  const crashed = new Promise((resolve) => page.once('error', resolve));
  // Nobody is left to answer.
  session.send('Page.crash').catch(() => {});
  await crashed;
}
