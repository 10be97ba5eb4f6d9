import { sameJson } from '../input/json.js';
import { createScheduler } from '../scheduler/create-scheduler.js';
import type { Read, Row, Store, Writes } from '../store/store.js';
import { testClock } from './test-clock.js';

/** One check of a store. It needs no test runner: it rejects if the store fails it. */
export interface ConformanceCheck {
  readonly name: string;
  /** `open` gives a store object on data that is empty at first. Each call gives another way into the same data. */
  run(open: () => Store): Promise<void>;
}

function row(id: string, fields: Partial<Row> & Record<string, unknown> = {}): Row {
  return { id, group: null, lane: null, place: 0, turn: 0, ...fields };
}

/** Makes the reads, then the writes, and resolves to what was read. */
async function transact(
  store: Store,
  reads: Read[],
  writes: (results: unknown[][]) => Partial<Writes> = () => ({}),
): Promise<unknown[][]> {
  let results: unknown[][] = [];
  await store.transact(function* () {
    results = yield reads;
    return { put: [], remove: [], notes: [], ...writes(results) };
  });
  return results;
}

const write = (store: Store, writes: Partial<Writes>): Promise<unknown> => transact(store, [], () => writes);
const read = async (store: Store, request: Read): Promise<unknown[]> => (await transact(store, [request]))[0] ?? [];
const idsOf = async (store: Store, request: Read): Promise<string[]> =>
  ((await read(store, request)) as Row[]).map(({ id }) => id);
const lane = (name: string, limit = 100, until = Infinity): Read => ({ type: 'lane', lane: name, until, limit });
const scan = (afterId = '', limit = 100, group: string | null = null): Read => ({
  type: 'scan',
  afterId,
  group,
  limit,
});

function expect(what: string, actual: unknown, expected: unknown): void {
  if (!sameJson(actual, expected))
    throw new Error(`${what}: expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`);
}

const CHECKS: Record<string, (store: Store, open: () => Store) => Promise<void>> = {
  async 'is empty at first'(store) {
    const reads: Read[] = [
      { type: 'note', key: 'meta' },
      { type: 'ids', ids: ['a'] },
      { type: 'ids', ids: [] },
      lane('a'),
      scan(),
    ];
    expect('the reads', await transact(store, reads), [[], [], [], [], []]);
  },

  async 'gives back rows and notes as they were put'(store, open) {
    const value = { text: 'a "b" \u0000 \ud800 😀', list: [1.5, null, true], large: 2 ** 53 - 1 };
    const stored = row("x'); --", { group: '\udc00', lane: '["\\"a\\""]', place: -0.5, turn: 7, value });
    await write(store, { put: [stored], notes: [['key', value]] });
    store.close();
    for (const reader of [store, open()]) {
      expect('by id', await read(reader, { type: 'ids', ids: [stored.id, 'other'] }), [stored]);
      expect('by lane', await read(reader, lane('["\\"a\\""]')), [stored]);
      expect('by group', await read(reader, scan('', 9, '\udc00')), [stored]);
      expect('the note', await read(reader, { type: 'note', key: 'key' }), [value]);
      reader.close();
    }
  },

  async 'orders a lane by place and then by turn'(store) {
    const places = { d: [10, 1], b: [2, 9], c: [2, 10], a: [-1, 50] };
    const put = Object.entries(places).map(([id, [place = 0, turn = 0]]) => row(id, { lane: 'x', place, turn }));
    await write(store, { put: [...put, row('other', { lane: 'xx' }), row('none')] });
    expect('the lane', await idsOf(store, lane('x')), ['a', 'b', 'c', 'd']);
    expect('with a limit', await idsOf(store, lane('x', 2)), ['a', 'b']);
    expect('up to and just past a place', (await idsOf(store, lane('x', 9, -1))).slice(0, 2), ['a', 'b']);
  },

  async 'moves and removes rows in every index'(store) {
    await write(store, {
      put: ['a', 'b', 'c'].map((id, turn) => row(id, { lane: 'x', group: 'g', turn })),
      notes: [['n', 1]],
    });
    await write(store, {
      put: [row('a', { lane: 'y', group: 'h' }), row('b')],
      remove: ['c', 'unknown'],
      notes: [['n', undefined]],
    });
    expect('the old lane and group', await transact(store, [lane('x'), scan('', 9, 'g'), { type: 'note', key: 'n' }]), [
      [],
      [],
      [],
    ]);
    expect('the new lane', await idsOf(store, lane('y')), ['a']);
    expect('the new group', await idsOf(store, scan('', 9, 'h')), ['a']);
    expect('all rows', await idsOf(store, scan()), ['a', 'b']);
  },

  async "scans in JavaScript's string order"(store) {
    const ids = ['10', '9', 'A', '__proto__', 'a', 'a\u0000', 'é', '\ud800', '😀', '\uff5e'];
    await write(store, { put: [...ids].reverse().map((id) => row(id, { group: id < 'a' ? 'early' : null })) });
    expect('all rows', await idsOf(store, scan()), ids);
    expect('a page', await idsOf(store, scan('a', 3)), ids.slice(5, 8));
    expect('a page of a group', await idsOf(store, scan('10', 2, 'early')), ['9', 'A']);
  },

  async 'takes thousands of rows at once'(store) {
    const ids = Array.from({ length: 2500 }, (_, index) => `id${index}`);
    await write(store, { put: ids.map((id, place) => row(id, { lane: 'x', place })) });
    expect('the lane', await idsOf(store, lane('x', 5000)), ids);
    const some = ids.filter((_, index) => index % 10 === 0);
    expect('by id', (await idsOf(store, { type: 'ids', ids: some })).sort(), some.sort());
    await write(store, { remove: ids.slice(1) });
    expect('what is left', await idsOf(store, scan()), ['id0']);
  },

  async 'rejects with what a transaction throws, and carries on'(store) {
    const thrown = new Error('on purpose');
    const caught = await transact(store, [scan()], () => {
      throw thrown;
    }).catch((error: unknown) => error);
    expect('it is the same error', caught === thrown, true);
    await write(store, { put: [row('a')] });
    expect('a later write', await idsOf(store, scan()), ['a']);
  },

  async 'isolates transactions that run at once'(store, open) {
    const stores = [store, open(), open()];
    const increment = (one: Store): Promise<unknown> =>
      transact(one, [{ type: 'note', key: 'n' }], ([found]) => ({ notes: [['n', Number(found?.[0] ?? 0) + 1]] }));
    await Promise.all(stores.flatMap((one) => Array.from({ length: 10 }, () => increment(one))));
    expect('the count', await read(store, { type: 'note', key: 'n' }), [30]);
    for (const one of stores) one.close();
  },

  async 'carries a scheduler across a restart'(store, open) {
    const clock = testClock('2027-01-04T09:00Z');
    const hours: number[] = [];
    const jobs = {
      note: ({ scheduledAt }: { scheduledAt: number }) => hours.push(new Date(scheduledAt).getUTCHours()),
    };
    for (const each of [store, open()]) {
      const scheduler = createScheduler({ store: each, jobs, clock });
      await scheduler.schedule({ id: 'hourly', job: 'note', every: '1h', misfire: 'run-all' });
      await scheduler.runDue();
      await scheduler.stop();
      await clock.sleep('3h');
    }
    expect('the runs', hours, [9, 10, 11, 12]);
  },
};

/** What every store has to pass. Give each check data of its own. */
export function storeConformance(): ConformanceCheck[] {
  return Object.entries(CHECKS).map(([name, check]) => ({
    name,
    async run(open) {
      const store = open();
      try {
        await check(store, open);
      } finally {
        store.close();
      }
    },
  }));
}
