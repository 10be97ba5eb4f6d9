import type { AttemptStart } from '../../src/api/events.js';
import { SchedulerError } from '../../src/errors.js';

// Everything that crosses between the page and the worker.

/** What the worker posts on its own scope. The rest goes over `port`, out of the way of the app's messages. */
export type Notice =
  { readonly misfire: 'ready'; readonly names: string[]; readonly port: MessagePort } | { readonly misfire: 'closing' };

/**
 * Exposed on the port through Comlink. The worker also posts bare numbers there, which tell whom to blame if it gets
 * stuck: a job's `key` as it begins, and `YIELDED` when it first gives up the thread to its neighbours.
 */
export interface WorkerApi {
  run(key: number, start: AttemptStart, data: unknown): Promise<{ result: unknown } | { thrown: Thrown }>;
  /** That it answers at all shows that the worker is not stuck. */
  abort(key: number, reason: Thrown): void;
}

export const YIELDED = 0;

/** A thrown value in transit. Cloning an error would lose its name and its own fields. */
export type Thrown =
  { readonly value: unknown } | { readonly fields: Record<string, unknown>; readonly cause: Thrown | undefined };

const MAX_CAUSES = 5;

export function pack(thrown: unknown, depth = 0): Thrown {
  if (!(thrown instanceof Error)) return { value: thrown && (cloneOf(() => thrown) ?? plainFields(Object(thrown))) };
  const hasCause = thrown.cause !== undefined && depth < MAX_CAUSES;
  return { fields: plainFields(thrown), cause: hasCause ? pack(thrown.cause, depth + 1) : undefined };
}

export function unpack(thrown: Thrown): unknown {
  if ('value' in thrown) return thrown.value;
  const { fields, cause } = thrown;
  const options = cause && { cause: unpack(cause) };
  return Object.assign(
    fields.name === 'SchedulerError' ? new SchedulerError('interrupted', '', options) : new Error('', options),
    fields,
  );
}

function plainFields(source: object): Record<string, unknown> {
  const fields: Record<string, unknown> = {};
  for (const key of ['name', 'message', 'stack', 'code', 'retryable', 'retryAfterMs', ...Object.keys(source)]) {
    const value = key === 'cause' ? undefined : cloneOf(() => source[key as keyof object]);
    if (value !== undefined) fields[key] = value;
  }
  return fields;
}

/** Reading may throw too: a field can be a getter. */
function cloneOf(read: () => unknown): unknown {
  try {
    return structuredClone(read());
  } catch {
    return undefined;
  }
}
