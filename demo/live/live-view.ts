import { byId, setText } from '../elements.js';
import { SECOND } from '../format.js';
import type { Recording } from '../timeline/story.js';
import { type Controls, prefersStillness, Timeline } from '../timeline/timeline.js';
import { describeGap } from './gap-notice.js';
import { liveAxis } from './live-axis.js';
import { runLogRows } from './run-log.js';

const FRAME_MS = 100;
const NO_GAP = 'No gap yet. Close this tab for twenty seconds, or your laptop for the night, and come back.';

/** Keeps the live timeline moving, and returns the function that gives it something new to show. */
export function mountLiveView(controls: Controls): (recording: Recording) => void {
  const figure = byId('live-timeline', HTMLElement);
  const timeline = new Timeline(
    figure,
    ['on-time', 'catch-up', 'missed', 'dropped', 'interrupted', 'upcoming'],
    controls,
  );
  let gaps: Recording['gaps'] = [];
  let isInSight = false;
  new IntersectionObserver((entries) => (isInSight = entries.at(-1)?.isIntersecting ?? false)).observe(figure);

  function frame(): void {
    if (isInSight && !document.hidden) timeline.draw(liveAxis(gaps, Date.now()));
    setTimeout(frame, prefersStillness.matches ? SECOND : FRAME_MS);
  }
  frame();

  return (recording) => {
    gaps = recording.gaps;
    const gap = gaps.at(-1);
    timeline.show(recording, liveAxis(gaps, Date.now()));
    setText(byId('live-caption', HTMLElement), gap ? describeGap(gap) : NO_GAP);
    byId('run-log', HTMLElement).replaceChildren(...runLogRows(recording.attempts));
    figure.ariaBusy = 'false';
  };
}
