import type { Schedule } from 'misfire';
import { svg } from '../elements.js';
import { formatCount, formatRuns, SECOND } from '../format.js';
import { mark } from './marks.js';
import type { Scale } from './scale.js';
import { type Attempt, type Episode, isUndercounted, missedInstants, type Story, upcoming } from './story.js';

const LINE_Y = 38;
const NOTE_Y = LINE_Y + 20;
const PITCH_PX = 12;
const LETTER_PX = 8;
const MAX_STACK = 3;

/** The marks of one lane. `showsTabs` writes under each run the tab that made it. */
export function drawTrack(story: Story, scale: Scale, now: number | undefined, showsTabs: boolean): SVGElement[] {
  const { schedule, attempts, episodes } = story;
  const catchUpIds = new Set(episodes.flatMap(({ catchUps }) => catchUps.map(({ id }) => id)));
  const drawn: SVGElement[] = [svg('line', { class: 'baseline', x2: scale.width, y1: LINE_Y, y2: LINE_Y })];

  if (now !== undefined && schedule.state === 'active') {
    const ahead = upcoming(schedule, scale.stretches.at(-1)?.to ?? now, 30).filter((at) => at > now);
    drawn.push(...ahead.map((at) => mark('upcoming', scale.x(at), LINE_Y)));
  }
  let lastX = -Infinity;
  for (const attempt of attempts) {
    if (!scale.shows(attempt.startedAt)) continue;
    const x = scale.x(attempt.startedAt);
    if (attempt.outcome !== 'succeeded' && attempt.outcome !== 'running') {
      drawn.push(mark('interrupted', x, LINE_Y - 14));
    } else if (!catchUpIds.has(attempt.id)) {
      drawn.push(...drawRun(attempt, scale, showsTabs && x - lastX >= LETTER_PX));
      lastX = x;
    }
  }
  for (const episode of episodes) {
    if (scale.shows(episode.misfire.foundAt)) drawn.push(...drawEpisode(episode, schedule, scale));
  }
  return drawn;
}

/** A run that had to wait, behind a backlog for one, trails a line back to its occurrence. */
function drawRun({ outcome, tab, scheduledAt, startedAt }: Attempt, scale: Scale, showsTab: boolean): SVGElement[] {
  const x = scale.x(startedAt);
  const hasWaited = startedAt - scheduledAt >= SECOND;
  return [
    ...(hasWaited ? [svg('line', { class: 'wait', x1: scale.x(scheduledAt), x2: x, y1: LINE_Y, y2: LINE_Y })] : []),
    ...(outcome === 'running' ? [svg('circle', { class: 'halo', cx: x, cy: LINE_Y, r: 9 })] : []),
    mark('on-time', x, LINE_Y),
    ...(showsTab && tab ? [note('tab', x, tab)] : []),
  ];
}

function drawEpisode(episode: Episode, schedule: Schedule, scale: Scale): SVGElement[] {
  const { misfire, dropped, catchUps } = episode;
  const runX = scale.x(catchUps[0]?.startedAt ?? misfire.foundAt);
  const { droppedXs, keptXs, isSample } = placeMissed(episode, schedule, scale, runX);
  const stackY = (level: number): number => LINE_Y - level * PITCH_PX;
  const levels = Math.min(catchUps.length, MAX_STACK);

  // The oldest occurrence goes to the top of the stack, so that no two ties cross.
  const ties = keptXs.map((x, index) => {
    const y = stackY(Math.floor(((keptXs.length - 1 - index) * levels) / keptXs.length));
    const topY = Math.max(2, Math.min(y, LINE_Y - 4) - Math.min(24, 7 + (runX - x) / 6));
    return svg('path', { class: 'tie', d: `M${x} ${LINE_Y - 4}C${x} ${topY} ${runX - 6} ${topY} ${runX} ${y}` });
  });
  const drawn = [
    ...(levels > 0 ? ties : []),
    ...droppedXs.map((x) => mark('dropped', x, LINE_Y)),
    ...keptXs.map((x) => mark('missed', x, LINE_Y)),
    ...Array.from({ length: levels }, (_, level) => mark('catch-up', runX, stackY(level))),
  ];
  if (catchUps.length > MAX_STACK) drawn.push(note('runs', runX + 10, formatRuns(catchUps.length), stackY(1) - 2));
  if (isSample) {
    const xs = [...droppedXs, ...keptXs];
    const count = `${formatCount(dropped || misfire.missed.count)}${isUndercounted(episode, schedule) ? '+' : ''}`;
    const middle = ((xs[0] ?? runX) + (xs.at(-1) ?? runX)) / 2;
    drawn.push(note('count', middle, `${count} ${dropped > 0 ? 'dropped' : 'missed'}`));
  }
  return drawn;
}

interface Placement {
  droppedXs: number[];
  keptXs: number[];
  /** There was no room for a mark each, so a row of marks stands for them all. */
  isSample: boolean;
}

function placeMissed(episode: Episode, schedule: Schedule, scale: Scale, runX: number): Placement {
  const { dropped } = episode;
  const { count, firstAt, lastAt } = episode.misfire.missed;
  const right = Math.min(scale.x(lastAt), runX - PITCH_PX - 2);
  const left = Math.min(right, Math.max(scale.x(firstAt), PITCH_PX / 2));
  const room = Math.floor((right - left) / PITCH_PX) + 1;

  if (count <= Math.max(room, 2)) {
    const xs = missedInstants(episode, schedule).map((at, index) =>
      Math.min(Math.max(scale.x(at), left + index * PITCH_PX), right - (count - 1 - index) * PITCH_PX),
    );
    return { droppedXs: xs.slice(0, dropped), keptXs: xs.slice(dropped), isSample: false };
  }
  const slots = Math.max(2, room);
  const xs = Array.from({ length: slots }, (_, index) => right - (slots - 1 - index) * PITCH_PX);
  // However few were kept out of thousands, they must show.
  const kept = Math.max(count - dropped, episode.catchUps.length);
  const fairSlots = Math.max(Math.min(kept, MAX_STACK), Math.round((slots * kept) / count));
  const firstKept = dropped === 0 ? 0 : Math.max(1, slots - fairSlots);
  return { droppedXs: xs.slice(0, firstKept), keptXs: xs.slice(firstKept), isSample: true };
}

function note(name: string, x: number, text: string, y = NOTE_Y): SVGElement {
  return svg('text', { class: `note ${name}`, x, y }, text);
}
