import type { Gap, MisfireCause, Schedule } from 'misfire';
import { formatCount, formatRuns, type TimeFormat } from '../format.js';
import { type Episode, isUndercounted, type Story } from './story.js';

const CAUSES: Record<MisfireCause, string> = {
  down: '',
  busy: ' while busy',
  past: ' before it was added',
  paused: ' while paused',
  blocked: ' while blocked',
};

/** What a lane last missed and what it did about it, from what the scheduler recorded. */
export function sentenceOf(story: Story, lastGap: Gap | undefined, time: TimeFormat): string {
  const episode = story.episodes.at(-1);
  if (!episode || (lastGap && episode.misfire.foundAt < lastGap.from)) {
    // What a pause misses is not known until it ends.
    return story.schedule.state === 'paused' ? '' : 'Nothing missed.';
  }
  const { missed, cause } = episode.misfire;
  const more = isUndercounted(episode, story.schedule) ? ' or more' : '';
  const what = missed.count === 1 ? time(missed.firstAt) : `${formatCount(missed.count)}${more}`;
  return `Missed ${what}${CAUSES[cause]}. ${remedy(episode, story.schedule, time)}`;
}

/** How a schedule with a `count` ended, which is all that tells some instructions apart. */
export function tallyOf({ schedule, attempts }: Story, time: TimeFormat): string {
  const last = attempts.at(-1);
  if (schedule.count === undefined || schedule.state !== 'finished' || !last) return '';
  const runs = new Set(attempts.map(({ id }) => id)).size;
  const share = runs < schedule.count ? `Only ${runs} of ${formatRuns(schedule.count)}` : `${formatRuns(runs)} in all`;
  return `${share}, the last at ${time(last.startedAt)}.`;
}

function remedy(episode: Episode, schedule: Schedule, time: TimeFormat): string {
  const { misfire, dropped, catchUps, waiting } = episode;
  const { count } = misfire.missed;
  const [first] = catchUps;
  if (!first && waiting === 0) return `Dropped ${allOf(count)}.`;

  const expired = isUndercounted(episode, schedule) ? 'those' : formatCount(dropped);
  const expiry = dropped > 0 ? ` Dropped ${expired} older than ${schedule.expireAfter}.` : '';
  if (!first || waiting > 0) return `Catching up in order: ${formatCount(catchUps.length)} so far.${expiry}`;

  const at = time(first.startedAt);
  if (misfire.instruction === 'run-all') {
    const which = dropped > 0 ? `the last ${formatCount(catchUps.length)}` : allOf(count);
    return `Ran ${which} at ${at}.${expiry}`;
  }
  const restarts = misfire.instruction.startsWith('now-') && schedule.every !== undefined;
  return `Ran ${count === 1 ? 'it' : 'once'}${restarts ? ' and restarted' : ''} at ${at}.${expiry}`;
}

function allOf(count: number): string {
  return count === 1 ? 'it' : count === 2 ? 'both' : 'them all';
}
