import type { AttemptStart } from 'misfire';
import type { Attempt, Recording } from '../timeline/story.js';
import { readNote, writeNote } from './notes.js';

const LETTERS = 'ABCDEFGH'.split('');
const KEPT_STARTS = 150;

export const STARTS_NOTE = 'starts:';

/** The first letter that no open tab holds. Without Web Locks, or with too many tabs, any letter. */
export async function claimTabName(): Promise<string> {
  for (const letter of navigator.locks ? LETTERS : []) {
    const isFree = await new Promise<boolean>((resolve) => {
      const hold = (lock: Lock | null): Promise<never> | undefined => {
        resolve(lock !== null);
        return lock ? new Promise(() => {}) : undefined;
      };
      navigator.locks.request(`misfire-demo-tab:${letter}`, { ifAvailable: true }, hold).catch(() => resolve(false));
    });
    if (isFree) return letter;
  }
  return LETTERS[Math.floor(Math.random() * LETTERS.length)] ?? 'A';
}

function startsOf(tab: string): AttemptStart[] {
  return JSON.parse(readNote(STARTS_NOTE + tab) ?? '[]') as AttemptStart[];
}

/** Each tab writes only its own note, so no two race for one. */
export function noteStart(tab: string, start: AttemptStart): void {
  writeNote(STARTS_NOTE + tab, JSON.stringify([...startsOf(tab), start].slice(-KEPT_STARTS)));
}

/** Adds what the scheduler's history leaves to the app: who made each attempt, and those that have not ended. */
export function withTabs(recording: Recording): Recording {
  const keyOf = ({ id, attempt }: AttemptStart): string => `${id}/${attempt}`;
  const starts = LETTERS.flatMap((tab) => startsOf(tab).map((start) => ({ ...start, tab })));
  starts.sort((a, b) => a.startedAt - b.startedAt);
  const tabs = new Map(starts.map((start) => [keyOf(start), start.tab]));

  const attempts: Attempt[] = recording.attempts.map((attempt) => ({ ...attempt, tab: tabs.get(keyOf(attempt)) }));
  const ended = new Set(attempts.map(keyOf));
  for (const { id, running } of recording.schedules) {
    const latest = running ? starts.findLast(({ scheduleId }) => scheduleId === id) : undefined;
    if (latest && !ended.has(keyOf(latest))) attempts.push({ ...latest, outcome: 'running' });
  }
  return { ...recording, attempts };
}
