// Finds the programs that the browser tests need, and installs those that are missing.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Browser, detectBrowserPlatform, getInstalledBrowsers, install, resolveBuildId } from '@puppeteer/browsers';

const DOWNLOADS = fileURLToPath(new URL('../../.cache/browsers', import.meta.url));

const BROWSERS = {
  chromium: {
    setting: 'CHROMIUM_PATH',
    commands: ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome.exe'],
    apps: ['/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'],
    debian: 'chromium',
    download: Browser.CHROME,
  },
  firefox: {
    setting: 'FIREFOX_PATH',
    commands: ['firefox-esr', 'firefox', 'firefox.exe'],
    apps: ['/Applications/Firefox.app/Contents/MacOS/firefox'],
    debian: 'firefox-esr',
    download: Browser.FIREFOX,
  },
};

/** Many desktops set `BROWSER` for their own ends, so any other value means Chromium. */
export const browserName: keyof typeof BROWSERS = process.env.BROWSER === 'firefox' ? 'firefox' : 'chromium';

export const isRoot = process.getuid?.() === 0;

/** The path of the browser under test. */
export async function findBrowser(): Promise<string> {
  const { setting, commands, apps, debian, download } = BROWSERS[browserName];
  const given = process.env[setting];
  if (given && !existsSync(given)) throw new Error(`${setting} names ${given}, which does not exist.`);
  const look = () => [...commands.flatMap(onPath), ...apps].find((path) => existsSync(path));
  const downloaded = (await getInstalledBrowsers({ cacheDir: DOWNLOADS })).find(({ browser }) => browser === download);
  const found = given || look() || downloaded?.executablePath;
  if (found) return found;

  say(`${browserName} is neither on PATH nor in ${setting}. Installing it.`);
  const installed = aptInstall(debian) && look();
  if (installed) return installed;
  try {
    say(`apt-get cannot install it here. Downloading it into ${DOWNLOADS}.`);
    const platform = detectBrowserPlatform();
    if (!platform) throw new Error(`There is no download for ${process.platform} on ${process.arch}.`);
    const buildId = await resolveBuildId(download, platform, 'stable');
    return (await install({ browser: download, buildId, cacheDir: DOWNLOADS })).executablePath;
  } catch (cause) {
    throw new Error(`Could not install ${browserName}. Install it, and put it on PATH or in ${setting}.`, { cause });
  }
}

let faketime: { path: string | undefined } | undefined;

/** The path of libfaketime, which moves the wall clock of one process, or `undefined` if it cannot be had. */
export function findFaketime(): string | undefined {
  if (process.platform !== 'linux') return undefined;
  faketime ??= { path: lookForFaketime() ?? installFaketime() };
  return faketime.path;
}

/** Why this machine cannot stop and continue a browser, if it cannot. Give it to the test's `skip`. */
export function whyNoSignals(): string | undefined {
  return process.platform === 'win32' ? said('Windows has no signals to stop a process group with.') : undefined;
}

/** Why this machine cannot move a browser's clock, if it cannot. Give it to the test's `skip`. */
export function whyNoFakeTime(): string | undefined {
  if (process.platform !== 'linux') return said("Moving a browser's clock takes libfaketime, which needs Linux.");
  return findFaketime()
    ? undefined
    : said('libfaketime is missing. Install it, or name its MT build in FAKETIME_PATH.');
}

function lookForFaketime(): string | undefined {
  const multiarch = readdirSync('/usr/lib').filter((name) => name.includes('-linux-'));
  const folders = [...multiarch.map((name) => `/usr/lib/${name}`), '/usr/lib', '/usr/lib64', '/usr/local/lib'];
  // The plain build is not thread-safe: now and then it gives a browser the real time, which looks like a clock jump.
  const paths = folders.map((folder) => `${folder}/faketime/libfaketimeMT.so.1`);
  return [process.env.FAKETIME_PATH ?? '', ...paths].find((path) => existsSync(path));
}

function installFaketime(): string | undefined {
  say('libfaketime is missing. Installing it.');
  return aptInstall('libfaketime') ? lookForFaketime() : undefined;
}

function aptInstall(name: string): boolean {
  // `-n` makes sudo fail rather than wait for a password that nobody can type into a test run.
  const [command, ...prefix] = isRoot ? ['env'] : ['sudo', '-n', 'env'];
  const apt = (...args: string[]) =>
    spawnSync(command, [...prefix, 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args], {
      stdio: ['ignore', 'ignore', 'inherit'],
    }).status === 0;
  if (!onPath('apt-get').some((path) => existsSync(path))) return false;
  // Another test project may be installing at this moment.
  const installs = () => apt('-o', 'DPkg::Lock::Timeout=240', 'install', '-y', '--no-install-recommends', name);
  apt('update');
  return installs();
}

function onPath(command: string): string[] {
  return (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, command));
}

/** Past the test runner, which holds back what a test logs. */
function say(message: string): void {
  process.stderr.write(`${message}\n`);
}

function said(reason: string): string {
  say(`Skipping a test: ${reason}`);
  return reason;
}
