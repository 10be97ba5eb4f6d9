import type { InstructionName } from 'misfire';

/** The rows of the instruction table, in its order, each in plain words. */
export const INSTRUCTIONS: readonly { name: InstructionName; title: string }[] = [
  { name: 'run-all', title: 'Run every one' },
  { name: 'run-once', title: 'Run once for all' },
  { name: 'skip', title: 'Skip them' },
  { name: 'next-with-remaining-count', title: 'Skip, and count them' },
  { name: 'now-with-existing-count', title: 'Restart from now' },
  { name: 'now-with-remaining-count', title: 'Restart, and count them' },
];

export function titleOf(instruction: string): string | undefined {
  return INSTRUCTIONS.find(({ name }) => name === instruction)?.title;
}
