import { refuse } from '../errors.js';

export type Fields = Readonly<Record<string, unknown>>;

const MAX_NAME_LENGTH = 256;

export function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function readObject(field: string, value: unknown, known: readonly string[]): Fields {
  if (!isObject(value)) refuse(field, value, `is not an object. Its fields are ${known.join(', ')}.`);
  for (const key in value) {
    if (!known.includes(key)) refuse(field, key, `is not a known field. ${suggest(key, known)}`);
  }
  return value;
}

export function readList<Item>(
  field: string,
  value: unknown,
  read: (field: string, item: unknown, index: number) => Item,
): Item[] {
  if (!Array.isArray(value)) refuse(field, value, 'is not a list. Put it in [brackets].');
  if (value.length > 10_000) refuse(field, value.length, 'items are too many. Give at most 10,000.');
  return Array.from(value, (item, index) => read(`${field}[${index}]`, item, index));
}

export function readName(field: string, value: unknown): string {
  if (typeof value === 'string' && value !== '' && value.length <= MAX_NAME_LENGTH) return value;
  return refuse(field, value, `is not a name. Give text of 1 to ${MAX_NAME_LENGTH} characters.`);
}

export function readFunctions<Fn>(field: string, value: unknown): Map<string, Fn> {
  if (!isObject(value)) refuse(field, value, 'is not allowed. Give an object of functions.');
  const entries = Object.entries(value);
  for (const [name, item] of entries)
    if (typeof item !== 'function') refuse(`${field}.${name}`, item, 'is not a function.');
  return new Map(entries as [string, Fn][]);
}

/** A whole number, or `Infinity`. */
export function readCount(field: string, value: unknown, least: number): number {
  if (typeof value === 'number' && value >= least && Math.floor(value) === value) return value;
  return refuse(field, value, `is not allowed. Give a whole number from ${least}.`);
}

/** One of `choices`, in any case and with any separator: `'RUN_ALL'` and `'runAll'` are `'run-all'`. */
export function readChoice<Choice extends string>(field: string, value: unknown, choices: readonly Choice[]): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  const choice = typeof value === 'string' ? findLoosely(value, choices) : undefined;
  return choice ?? refuse(field, value, `is not allowed. Use one of ${choices.join(', ')}.`);
}

/** Typed text without the noise that typing and pasting add. Anything else, or anything absurdly long, becomes `''`. */
export function tidy(value: unknown): string {
  if (typeof value !== 'string' || value.length > 1000) return '';
  return value
    .normalize('NFKC')
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/[\u200b-\u200f]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

export function suggest(given: string, known: readonly string[]): string {
  const near = findLoosely(given, known) ?? findLoosely(`${given}At`, known) ?? findLoosely(given.slice(0, -1), known);
  if (near) return `Did you mean ${near}?`;
  return known.length > 0 ? `Use one of ${known.join(', ')}.` : 'None is defined.';
}

function findLoosely<Name extends string>(given: string, known: readonly Name[]): Name | undefined {
  const bare = (text: string): string => tidy(text).toLowerCase().replace(/[ _-]/g, '');
  return known.find((name) => bare(name) === bare(given));
}
