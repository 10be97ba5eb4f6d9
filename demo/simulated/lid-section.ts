import { byId, setText } from '../elements.js';
import { formatLength } from '../format.js';
import { inLaneOrder } from '../live/lanes.js';
import type { CurrentScheduler } from '../live/live-section.js';
import { Timeline } from '../timeline/timeline.js';
import { lidScenario } from './lid.js';
import { MAX_RUNS, simulate } from './simulate.js';

/** "Close the lid": a simulation takes the place of the live timeline, whose scheduler runs on untouched. */
export function mountLid(current: CurrentScheduler): void {
  const timeline = new Timeline(byId('lid-timeline', HTMLElement), ['on-time', 'catch-up', 'missed', 'dropped']);
  const close = byId('close-lid', HTMLButtonElement);
  const length = byId('lid-length', HTMLSelectElement);
  const panel = byId('lid-panel', HTMLElement);
  const caption = byId('lid-caption', HTMLElement);
  let latest = 0;

  function showPanel(isSimulated: boolean): void {
    panel.hidden = !isSimulated;
    byId('live-panel', HTMLElement).hidden = isSimulated;
  }

  async function closeLid(): Promise<void> {
    const turn = ++latest;
    const closedForMs = Number(length.value);
    const schedules = inLaneOrder(await current().list());
    const { recording, axis, cutShort } = await simulate(lidScenario(schedules, closedForMs));
    if (turn !== latest) return;
    showPanel(true);
    const cut = cutShort.length > 0 ? ` The simulation stopped ${cutShort.join(', ')} after ${MAX_RUNS} runs.` : '';
    setText(
      caption,
      `Copies of the live schedules, on a test clock that slept for ${formatLength(closedForMs)}.${cut}`,
    );
    timeline.show(recording, axis);
    timeline.play();
  }

  function tryToClose(): Promise<void> {
    return closeLid().catch((error: unknown) => {
      showPanel(true);
      setText(caption, `The simulation failed: ${error instanceof Error ? error.message : String(error)}`);
    });
  }

  close.addEventListener('click', () => void tryToClose().then(() => caption.focus({ preventScroll: true })));
  length.addEventListener('change', () => panel.hidden || tryToClose());
  byId('back-to-live', HTMLButtonElement).addEventListener('click', () => {
    latest++;
    showPanel(false);
    close.focus();
  });
  // Whatever else is done to the live scheduler should be seen happening.
  byId('live-tools', HTMLElement).addEventListener('click', () => showPanel(false));
  byId('own-form', HTMLElement).addEventListener('submit', () => showPanel(false));
}
