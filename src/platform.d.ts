// All that the core asks of its runtime. Browsers, Node and workerd each provide it, so the core compiles against this
// file instead of any one platform's types.

interface AbortSignal {
  readonly aborted: boolean;
}

declare class AbortController {
  readonly signal: AbortSignal;
  abort(reason?: unknown): void;
}

interface MessagePort {
  addEventListener(type: 'message', listener: () => void): void;
  postMessage(message: unknown): void;
  start(): void;
  close(): void;
}

declare class MessageChannel {
  readonly port1: MessagePort;
  readonly port2: MessagePort;
}

declare function setTimeout(callback: () => void, delayMs: number): number;
declare function clearTimeout(timer: number): void;
declare const performance: { now(): number };
declare const crypto: { getRandomValues(array: Uint32Array): Uint32Array };
declare const console: { error(...values: unknown[]): void };
