/** Adds one listener for several events, and returns the function that removes it. A worker has no `document`. */
export function listen(
  target: EventTarget | undefined,
  types: readonly string[],
  listener: (event: Event) => void,
): () => void {
  for (const type of types) target?.addEventListener?.(type, listener);
  return () => {
    for (const type of types) target?.removeEventListener?.(type, listener);
  };
}

export interface Lifecycle {
  /** The page is about to freeze, to enter the back/forward cache or, if `isFinal`, to close. */
  leave(isFinal: boolean): void;
  resume(): void;
}

export function watchPage({ leave, resume }: Lifecycle): () => void {
  const stops = [
    listen(globalThis.document, ['freeze'], () => leave(false)),
    listen(globalThis, ['pagehide'], (event) => leave(!(event as PageTransitionEvent).persisted)),
    listen(globalThis.document, ['resume'], resume),
    listen(globalThis, ['pageshow'], resume),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}

/** Whether this code runs in answer to the event that announces a freeze, too late for `watchPage` to hear it. */
export function isFreezing(): boolean {
  const { event } = globalThis as { event?: Partial<PageTransitionEvent> };
  return event?.type === 'freeze' || (event?.type === 'pagehide' && event.persisted === true);
}
