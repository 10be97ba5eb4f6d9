import type { Schedule } from '../api/scheduler.js';
import { refuse, SchedulerError } from '../errors.js';
import { readList } from '../input/fields.js';
import { type Ledger, SLICE, type Steps } from '../ledger/ledger.js';
import { createRecord, redeclare } from '../schedules/declare.js';
import { type Declaration, readDeclaration } from '../schedules/spec.js';
import type { Engine } from './engine.js';
import { view } from './reading.js';

export function schedule(engine: Engine, spec: unknown): Promise<Schedule> {
  const declaration = readerFor(engine)(spec);
  return engine.call({
    needsJobs: true,
    id: declaration.id,
    apply: (ledger) => declare(engine, ledger, declaration),
  });
}

export function scheduleMany(engine: Engine, specs: unknown): Promise<Schedule[]> {
  const read = readerFor(engine);
  const ids = new Set<string>();
  const declarations = readList('specs', specs, (_, spec, index) =>
    naming(index, () => {
      const declaration = read(spec);
      const { id } = declaration;
      if (id !== undefined && ids.size === ids.add(id).size)
        refuse('id', id, 'is in the list twice. Give each id once.');
      return declaration;
    }),
  );
  return engine.call({ needsJobs: true, steps: (ledger) => declareAll(engine, ledger, declarations) });
}

function readerFor({ settings, parts }: Engine): (spec: unknown) => Declaration {
  const zone = parts.session.deviceZone(settings.clock.now());
  return (spec) => readDeclaration(spec, settings.limits, zone);
}

/** Says which item of a list a refusal is about. */
function naming<Value>(index: number, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof SchedulerError ? new SchedulerError(error.code, `specs[${index}]: ${error.message}`) : error;
  }
}

function* declareAll(engine: Engine, ledger: Ledger, declarations: readonly Declaration[]): Steps<Schedule[]> {
  const schedules: Schedule[] = [];
  for (let start = 0; start < declarations.length; start += SLICE) {
    const slice = declarations.slice(start, start + SLICE);
    const ids: string[] = [];
    for (const { id } of slice) if (id !== undefined && !ledger.isBlank) ids.push(id);
    const [rows] = yield [{ type: 'ids', ids }];
    ledger.admitAll(rows);
    for (const declaration of slice)
      schedules.push(naming(schedules.length, () => declare(engine, ledger, declaration)));
  }
  return schedules;
}

function declare(engine: Engine, ledger: Ledger, given: Declaration): Schedule {
  engine.parts.gates.check(given.plan);
  const { timing } = given.plan;
  const declaration =
    timing.followsDevice && timing.zone !== ledger.zone ? { ...given, plan: ledger.planOf(given.spec) } : given;
  const id = declaration.id ?? engine.parts.owners.newId();
  const entry = ledger.get(id);
  if (!entry) return view(engine, ledger, ledger.create(createRecord(id, declaration, ledger.now), declaration.plan));

  const change = redeclare(entry.record, entry.plan, declaration, ledger.now);
  if (change) {
    ledger.report(id, change.report, entry.record.pausedAt === null ? 'down' : 'paused');
    ledger.create(change.record, declaration.plan);
  }
  return view(engine, ledger, entry);
}
