import type { Scheduler } from 'misfire';
import { byId, setText } from '../elements.js';
import { mountGapNotice } from './gap-notice.js';
import type { jobs } from './jobs.worker.js';
import { killWorkerMidRun } from './kill-worker.js';
import { type Act, laneControls } from './lane-controls.js';
import { LiveScheduler, type StoreName } from './live-scheduler.js';
import { mountLiveView } from './live-view.js';
import { onNote, readNote, writeNote } from './notes.js';
import { claimTabName, STARTS_NOTE } from './tabs.js';

/** Gives the scheduler of the store that is chosen at the moment. */
export type CurrentScheduler = () => Scheduler<typeof jobs>;

/** Six lanes change together, and one reading serves them all. */
const GATHER_MS = 60;

const storeNamed = (name: string | null): StoreName => (name === 'localstorage' ? name : 'indexeddb');

function report(text: string, isError = false): void {
  const status = byId('live-status', HTMLElement);
  status.classList.toggle('error', isError);
  setText(status, text);
}

function reportError(error: unknown): void {
  report(error instanceof Error ? error.message : String(error), true);
}

export async function mountLive(): Promise<CurrentScheduler> {
  const tab = await claimTabName();
  setText(byId('tab-name', HTMLElement), `This is tab ${tab}.`);

  const act: Act = (action) => void action(live).then(report, reportError);
  const show = mountLiveView(laneControls(act, () => byId('live-heading', HTMLElement).focus()));
  const pointToGap = mountGapNotice(byId('live', HTMLElement));
  const radios = byId('stores', HTMLElement).querySelectorAll('input');
  let isReadPlanned = false;

  function refresh(): void {
    if (isReadPlanned) return;
    isReadPlanned = true;
    setTimeout(() => {
      isReadPlanned = false;
      const source = live;
      source.read().then((recording) => source === live && show(recording), reportError);
    }, GATHER_MS);
  }

  function open(store: StoreName): LiveScheduler {
    for (const radio of radios) radio.checked = radio.value === store;
    const opened = new LiveScheduler(store, tab, { change: refresh, gap: pointToGap, error: reportError });
    opened.start().then(refresh, reportError);
    return opened;
  }

  function switchTo(store: StoreName): void {
    live.scheduler.stop().catch(reportError);
    live = open(store);
    report('Switched stores. Each has its own schedules and history, and the one you left is now missing its runs.');
  }

  let live = open(storeNamed(readNote('store')));
  for (const radio of radios) {
    radio.addEventListener('change', () => {
      writeNote('store', radio.value);
      switchTo(storeNamed(radio.value));
    });
  }
  onNote('store', () => switchTo(storeNamed(readNote('store'))));
  onNote(STARTS_NOTE, refresh);
  byId('kill-worker', HTMLButtonElement).addEventListener('click', () => {
    report('Waiting for a run to start in this tab…');
    act(killWorkerMidRun);
  });
  return () => live.scheduler;
}
