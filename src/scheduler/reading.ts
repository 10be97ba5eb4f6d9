import type { HistoryEntry } from '../api/events.js';
import type { Schedule } from '../api/scheduler.js';
import { readCount, readName, readObject } from '../input/fields.js';
import { copyJson } from '../input/json.js';
import { readHistory } from '../ledger/history.js';
import type { Entry, Ledger } from '../ledger/ledger.js';
import { readyAt } from '../runs/claim.js';
import { viewOf } from '../schedules/view.js';
import type { Engine } from './engine.js';
import { FILTER_FIELDS, readFilter } from './targets.js';

export function view({ parts }: Engine, ledger: Ledger, { record, plan }: Entry): Schedule {
  const mayBeBlocked = plan.requires.length > 0 && readyAt(record, plan) <= ledger.now;
  return viewOf(record, plan, mayBeBlocked ? parts.gates.unmet(plan, ledger) : []);
}

export function get(engine: Engine, given: unknown): Promise<Schedule | undefined> {
  const id = readName('id', given);
  return engine.call({
    needsJobs: false,
    id,
    apply(ledger) {
      const entry = ledger.get(id);
      return entry && view(engine, ledger, entry);
    },
  });
}

export function list(engine: Engine, options: unknown = {}): Promise<Schedule[]> {
  const fields = readObject('options', options, [...FILTER_FIELDS, 'afterId', 'limit']);
  const selection = readFilter(fields);
  const afterId = (fields.afterId ?? '') === '' ? '' : readName('afterId', fields.afterId);
  const limit = readLimit(fields.limit);
  return engine.call({
    needsJobs: false,
    *steps(ledger) {
      const found: Schedule[] = [];
      if (limit === 0) return found;
      yield* ledger.scan(afterId, selection.group, selection.isNarrow ? Infinity : limit, (entry) => {
        if (selection.matches(entry)) found.push(view(engine, ledger, entry));
        return found.length < limit;
      });
      return found;
    },
  });
}

export function history(engine: Engine, options: unknown = {}): Promise<HistoryEntry[]> {
  const fields = readObject('options', options, ['id', 'limit']);
  const id = fields.id === undefined ? undefined : readName('id', fields.id);
  const limit = readLimit(fields.limit);
  const { historyLimit } = engine.settings;
  return engine.call({
    needsJobs: false,
    *steps({ meta }) {
      const entries = yield* readHistory(meta, id === undefined ? Math.min(limit, historyLimit) : historyLimit);
      const wanted = entries.filter((entry) => id === undefined || (entry.type !== 'gap' && entry.scheduleId === id));
      return copyJson(wanted.slice(0, limit));
    },
  });
}

function readLimit(value: unknown): number {
  return value === undefined ? Infinity : readCount('limit', value, 0);
}
