import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { SchedulerEvents } from 'misfire';
import { type TestContext, vi } from 'vitest';
import { alias } from '../../vite.config.js';
import { Workerd } from '../support/workerd.js';
import { bundleWorker } from '../support/workerd-bundle.js';
import type { Bill } from '../support/workerd-meter.js';
import type { Setup } from './fixtures/probe-worker.js';

interface Printed extends SchedulerEvents {
  constructed: object;
  alarm: { retryCount: number };
  'alarm-end': { bill: Bill };
}

type Line<Type extends keyof Printed> = Printed[Type] & { objectId: string; at: number };

const script = await bundleWorker(fileURLToPath(new URL('fixtures/probe-worker.ts', import.meta.url)), alias);

/** Retries `check` until it passes. The limit is far off, so that a slow machine only makes the test slow. */
export const eventually = <Value>(check: () => Value | Promise<Value>): Promise<Value> =>
  vi.waitFor(check, { timeout: 60_000, interval: 50 });

export const sleepUntil = (at: number): Promise<void> => sleep(Math.max(0, at - Date.now()));

/** The probe Worker in a workerd of its own, which ends with the test. */
export async function deploy({ onTestFinished }: TestContext, setup: Setup = {}) {
  const workerd = new Workerd({ script, objects: { PROBES: 'Probe' }, vars: { SETUP: setup } });
  onTestFinished(() => workerd.close());
  await workerd.start();

  /** Calls a method of the named object's scheduler, or one of the probe's commands. */
  const callerOf =
    (name: string) =>
    async <Value>(...command: [method: string, ...given: unknown[]]): Promise<Value> => {
      const { value, error } = await workerd.post<{ value: Value; error?: object }>(`/${name}`, command);
      if (error) throw Object.assign(new Error(), error);
      return value;
    };
  const call = callerOf('main');
  const printed = <Type extends keyof Printed>(type: Type): Line<Type>[] =>
    workerd.lines.filter((line) => line.startsWith(`{"type":"${type}"`)).map((line) => JSON.parse(line));

  return {
    workerd,
    call,
    callerOf,
    printed,
    /** Waits, without a request, until there are `count` lines of this type. */
    seen: <Type extends keyof Printed>(type: Type, count = 1): Promise<Line<Type>[]> =>
      eventually(() => {
        const lines = printed(type);
        if (lines.length >= count) return lines;
        throw new Error(`${lines.length} of ${count} '${type}' after:\n${workerd.lines.slice(-10).join('\n')}`);
      }),
    /** The next call makes a new instance. */
    evict: (): Promise<unknown> => call('abort').catch(() => {}),
    tables: async (): Promise<string[]> =>
      (await call<{ name: string }[]>('sql', "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name"))
        .map(({ name }) => name)
        .filter((name) => !name.startsWith('_')),
  };
}
