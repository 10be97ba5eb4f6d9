/** What went wrong. Codes are stable; messages may be reworded. */
export type ErrorCode =
  | 'invalid-input'
  | 'store-failed'
  | 'newer-format'
  | 'damaged-record'
  | 'unknown-job'
  | 'condition-failed'
  | 'worker-failed'
  | 'run-failed'
  | 'timed-out'
  | 'interrupted';

/** Every error that the scheduler throws, raises as an `error` event or gives as the reason of an aborted `signal`. */
export class SchedulerError extends Error {
  override readonly name = 'SchedulerError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** Refuses bad input. `problem` continues the sentence that the field and its value begin, and ends with the fix. */
export function refuse(field: string, value: unknown, problem: string): never {
  throw new SchedulerError('invalid-input', `${field}: ${show(value)} ${problem}`);
}

/** Wraps a foreign error, and lets one of our own through. */
export function wrap(code: ErrorCode, what: string, cause: unknown): SchedulerError {
  return cause instanceof SchedulerError ? cause : new SchedulerError(code, `${what}: ${messageOf(cause)}`, { cause });
}

export function storeFailed(cause: unknown): SchedulerError {
  return wrap('store-failed', 'The store failed', cause);
}

export function newerFormat(): SchedulerError {
  return new SchedulerError('newer-format', 'A newer release of misfire wrote this store. Reload or upgrade the app.');
}

/** Anything can be thrown, even what throws when it is looked at. */
export function fieldOf(thrown: unknown, field: string): unknown {
  try {
    return (thrown as Record<string, unknown> | undefined)?.[field];
  } catch {
    return undefined;
  }
}

export function messageOf(thrown: unknown): string {
  const text = typeof thrown === 'string' ? thrown : fieldOf(thrown, 'message') || fieldOf(thrown, 'name');
  return typeof text === 'string' ? text : show(thrown);
}

/** A short rendering of any value, for a message. */
export function show(value: unknown): string {
  let text: string;
  try {
    const isJson = typeof value === 'string' || (typeof value === 'object' && !(value instanceof Date));
    text = isJson ? JSON.stringify(value) : String(value as string);
  } catch {
    text = 'this object';
  }
  return text.length > 80 ? `${text.slice(0, 77)}...` : text;
}
