import { refuse, SchedulerError } from '../errors.js';

const MAX_BYTES = 64 * 1024;
const MAX_DEPTH = 64;

/** `data` as JSON text, provided that it would come back the same. */
export function readData(data: unknown): string {
  const tooLarge = (): never => {
    throw new SchedulerError('invalid-input', 'data: is over 64 KiB as JSON. Store it elsewhere and pass its key.');
  };
  const parents: object[] = [];
  const keys: (string | number)[] = [];
  // A lower bound on the size, so that a huge value is refused without being walked to its end.
  let bytes = 0;

  const fail = (value: unknown, problem: string): never =>
    refuse(`data${keys.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('')}`, value, problem);

  const checkChild = (key: string | number, child: unknown): void => {
    keys.push(key);
    check(child);
    keys.pop();
  };

  const check = (value: unknown): void => {
    bytes += typeof value === 'string' ? value.length : 1;
    if (bytes > MAX_BYTES) tooLarge();
    if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return;
    if (!isPlain(value)) {
      const kind = typeof value === 'object' ? value.constructor?.name : typeof value;
      fail(
        value,
        `(${kind}) would not come back from JSON the same. Use text, finite numbers, lists and plain objects.`,
      );
    } else if (parents.includes(value)) {
      fail(value, 'contains itself. Remove the cycle.');
    } else if (parents.push(value) > MAX_DEPTH) {
      fail(value, `is over ${MAX_DEPTH} levels deep. Flatten it.`);
    } else if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) checkChild(index, value[index]);
    } else {
      // An `undefined` field reads the same once it is gone.
      for (const [key, child] of Object.entries(value)) if (child !== undefined) checkChild(key, child);
    }
    parents.pop();
  };

  check(data);
  const text = JSON.stringify(data);
  if (text.length * 3 > MAX_BYTES && encodeURI(text).replace(/%../g, '.').length > MAX_BYTES) tooLarge();
  return text;
}

/** Also true of the plain objects of another realm, such as an iframe. */
function isPlain(value: unknown): value is object {
  if (typeof value !== 'object') return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function copyJson<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyJson) as Value;
  const copy = { ...value };
  for (const key in copy) {
    if (copy[key] === undefined) delete copy[key];
    else copy[key] = copyJson(copy[key]);
  }
  return copy;
}

/** Deep equality, whatever the order of keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b || Array.isArray(a) !== Array.isArray(b)) return false;
  const keys = Object.keys(a) as (keyof typeof a)[];
  return keys.length === Object.keys(b).length && keys.every((key) => sameJson(a[key], b[key]));
}
