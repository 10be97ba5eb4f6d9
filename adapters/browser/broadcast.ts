import type { Channel } from '../../src/store/store.js';
import { watchPage } from './lifecycle.js';

/** Hints between tabs. It is closed while the page is away: a message would evict it from the back/forward cache. */
export function broadcast(name: string, listener?: (ids: string[]) => void): Channel {
  let channel: BroadcastChannel | undefined;
  const resume = (): void => {
    channel ??= new BroadcastChannel(name);
    channel.onmessage = listener ? ({ data }: MessageEvent<unknown>) => Array.isArray(data) && listener(data) : null;
  };
  const leave = (): void => {
    channel?.close();
    channel = undefined;
  };
  const unwatch = watchPage({ leave, resume });
  resume();
  return {
    post: (ids) => channel?.postMessage(ids),
    close() {
      unwatch();
      leave();
    },
  };
}
