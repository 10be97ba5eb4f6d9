import type { Schedule } from 'misfire';
import { html, setText } from '../elements.js';
import type { Controls } from '../timeline/timeline.js';
import { isStandard } from './lanes.js';
import type { LiveScheduler } from './live-scheduler.js';

/** Does something to the live scheduler, and reports what it says it did or why it could not. */
export type Act = (action: (live: LiveScheduler) => Promise<string>) => void;

/** The buttons of each live lane. `afterRemove` has to find the focus a new home. */
export function laneControls(act: Act, afterRemove: () => void): Controls {
  return (place, schedule) => {
    const { id, state, misfire } = schedule;
    if (place.childElementCount === 0) place.append(...buttonsFor(schedule));
    const [toggle, runNow, remove] = place.querySelectorAll('button');
    if (!toggle || !runNow) return;

    const label = (button: HTMLButtonElement, text: string): void => {
      setText(button, text);
      button.ariaLabel = `${text}: ${id}`;
    };
    toggle.hidden = state === 'finished' || state === 'failed';
    label(toggle, state === 'paused' ? 'Resume' : 'Pause');
    toggle.onclick = () =>
      act(async ({ scheduler }) => {
        if (state === 'paused') {
          // Left to itself `resume` skips what a pause missed. Here it is one more way to see the instruction at work.
          await scheduler.resume(id, { misfire });
          return `Resumed “${id}”.`;
        }
        await scheduler.pause(id);
        return `Paused “${id}”. Let it miss a few, then resume it.`;
      });

    label(runNow, 'Run now');
    runNow.onclick = () =>
      act(async ({ scheduler }) => {
        await scheduler.runNow(id);
        return `Added one run of “${id}”. Its timetable has not moved.`;
      });

    if (!remove) return;
    label(remove, 'Remove');
    remove.onclick = () =>
      act(async ({ scheduler }) => {
        await scheduler.unschedule(id);
        afterRemove();
        return `Removed “${id}”.`;
      });
  };
}

function buttonsFor(schedule: Schedule): HTMLButtonElement[] {
  const actions = isStandard(schedule) ? ['toggle', 'run-now'] : ['toggle', 'run-now', 'remove'];
  return actions.map((action) => html('button', { type: 'button', class: 'quiet', 'data-action': action }));
}
