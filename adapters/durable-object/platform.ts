// The part of the Durable Objects API that is used, so that the package's types need no particular release of
// Cloudflare's.

export interface DurableStorage {
  readonly sql: { exec(query: string, ...bindings: unknown[]): { raw(): Iterable<unknown[]> } };
  transactionSync<Value>(closure: () => Value): Value;
  sync(): Promise<void>;
  getAlarm(): Promise<number | null>;
  setAlarm(at: number): Promise<void>;
  deleteAlarm(): Promise<void>;
}

/** A `DurableObjectState`. */
export interface DurableContext {
  readonly storage: DurableStorage;
}

/** An `AlarmInvocationInfo`. */
export interface AlarmInfo {
  readonly retryCount?: number;
  readonly scheduledTime?: number;
}
