import type { SchedulerEvents } from '../api/events.js';
import { refuse } from '../errors.js';
import { suggest } from '../input/fields.js';

type EventName = keyof SchedulerEvents;
type Listener = (payload: never) => unknown;

/** Listeners by event. Whatever one of them does, the others and the scheduler go on. */
export class Emitter {
  // The lists are replaced, not edited, so a listener may subscribe and unsubscribe while it is being called.
  readonly #listeners: Record<EventName, readonly { call: Listener }[]> = {
    gap: [],
    misfire: [],
    'attempt-start': [],
    'attempt-end': [],
    change: [],
    error: [],
  };

  on(event: EventName, listener: Listener): () => void {
    const events = Object.keys(this.#listeners);
    if (!events.includes(event)) refuse('event', event, `is not an event. ${suggest(event, events)}`);
    if (typeof listener !== 'function') refuse('listener', listener, 'is not allowed. Give a function.');
    const entry = { call: listener };
    this.#listeners[event] = [...this.#listeners[event], entry];
    return () => {
      this.#listeners[event] = this.#listeners[event].filter((other) => other !== entry);
    };
  }

  has(event: EventName): boolean {
    return this.#listeners[event].length > 0;
  }

  emit<Event extends EventName>(event: Event, payload: SchedulerEvents[Event]): void {
    if (event === 'error' && !this.has(event)) console.error(payload);
    for (const { call } of this.#listeners[event]) {
      try {
        const result = call(payload as never);
        if (result instanceof Promise) result.catch((error: unknown) => console.error(error));
      } catch (error) {
        console.error(error);
      }
    }
  }
}
