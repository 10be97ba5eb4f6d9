import { createScheduler, memoryStore, SchedulerError } from 'misfire';
import type { LiveSpec } from '../live/lanes.js';

export const TIMINGS = {
  every: { example: '8s', hint: 'Such as 8s, 1h30m or 2 days.' },
  cron: { example: '*/10 * * * * *', hint: 'Five fields, six with seconds, or @daily.' },
  after: { example: '20s', hint: 'Once, this long from now.' },
  at: { example: '', hint: 'Once, at a time such as 2030-01-31T09:00.' },
};

export type TimingName = keyof typeof TIMINGS;

/** A mistake, and the name of the control that it was made in. */
export interface Problem {
  control: string;
  message: string;
}

/** What the form says, unchecked: judging it is the scheduler's business. */
export function specOf(form: FormData): LiveSpec & { id: string } {
  const text = (name: string): string => (form.get(name) as string).trim();
  const spec: Record<string, unknown> = { id: text('id'), job: 'work', [text('timing')]: text('when') };
  for (const name of ['count', 'timeZone', 'misfire', 'expireAfter']) {
    const value = text(name);
    if (value !== '') spec[name] = name === 'count' && /^\d+$/.test(value) ? Number(value) : value;
  }
  return spec as unknown as LiveSpec & { id: string };
}

/** Declares the spec to a scheduler that is never started, which refuses just what the live one would. */
export async function validate(spec: LiveSpec): Promise<void> {
  const scratch = createScheduler({ store: memoryStore(), jobs: { work: () => {} } });
  try {
    await scratch.schedule(spec);
  } finally {
    await scratch.stop();
  }
}

/** The scheduler begins each refusal with the name of the field. */
export function problemOf(error: unknown): Problem {
  const message = error instanceof Error ? error.message : String(error);
  const isRefusal = error instanceof SchedulerError && error.code === 'invalid-input';
  const field = (isRefusal && /^\w+(?=:)/.exec(message)?.[0]) || '';
  return { control: Object.hasOwn(TIMINGS, field) ? 'when' : field, message };
}
