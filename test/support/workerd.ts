import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';

export interface WorkerdOptions {
  /** From `bundleWorker`. */
  script: string;
  /** The SQLite-backed Durable Object class behind each binding. */
  objects: Record<string, string>;
  /** JSON values for `env`. */
  vars?: Record<string, unknown>;
  /** Default: the oldest date that the manual promises. */
  compatibilityDate?: string;
  compatibilityFlags?: string[];
  /** Default: a free one. */
  port?: number;
  /** Where the objects are kept. Default: a temporary directory, which `close` removes. */
  directory?: string;
  onLine?: (line: string) => void;
}

/** Real `workerd serve` on loopback. The Worker cannot reach any network. */
export class Workerd {
  /** What the Worker and the runtime have printed, over all starts. */
  readonly lines: string[] = [];
  url = '';

  readonly #options: WorkerdOptions;
  readonly #directory: string;
  #running: { child: ChildProcess; closed: Promise<unknown> } | undefined;

  constructor(options: WorkerdOptions) {
    this.#options = options;
    this.#directory = options.directory ?? mkdtempSync(join(tmpdir(), 'misfire-workerd-'));
  }

  /** Starts on whatever an earlier start left on disk. `changes` stands for a new deployment. */
  async start(changes: Partial<WorkerdOptions> = {}): Promise<this> {
    const options = { ...this.#options, ...changes };
    mkdirSync(join(this.#directory, 'objects'), { recursive: true });
    writeFileSync(join(this.#directory, 'worker.js'), options.script);
    writeFileSync(join(this.#directory, 'config.capnp'), configOf(options));

    // The package's export is the binary itself, whether or not its install script has run.
    const binary: string = createRequire(import.meta.url)('workerd').default;
    const child = spawn(binary, ['serve', 'config.capnp', '--control-fd=3'], {
      cwd: this.#directory,
      env: { ...process.env, TZ: 'UTC', NO_COLOR: '1' },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    const killChild = () => child.kill('SIGKILL');
    process.once('exit', killChild);
    const closed = once(child, 'close').finally(() => process.off('exit', killChild));
    this.#running = { child, closed };

    const [stdout, stderr, control] = child.stdio.slice(1).map((stream) => createInterface(stream as Readable));
    for (const output of [stdout, stderr]) {
      output.on('line', (line) => {
        this.lines.push(line);
        options.onLine?.(line);
      });
    }
    const listening = await Promise.race([once(control, 'line'), closed.then(() => undefined)]);
    if (!listening) throw new Error(`workerd did not start:\n${this.lines.join('\n')}`);
    this.url = `http://127.0.0.1:${JSON.parse(listening[0]).port}`;
    return this;
  }

  /** SIGKILL: nothing gets a chance to tidy up. */
  async kill(): Promise<void> {
    this.#running?.child.kill('SIGKILL');
    await this.#running?.closed;
    this.#running = undefined;
  }

  async close(): Promise<void> {
    await this.kill();
    if (!this.#options.directory) rmSync(this.#directory, { recursive: true, force: true });
  }

  /** Sends JSON and resolves to the JSON answer. Any status but 200 rejects. */
  async post<Answer>(path: string, body: unknown = null): Promise<Answer> {
    const response = await fetch(this.url + path, { method: 'POST', body: JSON.stringify(body) });
    if (response.ok) return (await response.json()) as Answer;
    throw new Error(`${response.status} from ${path}: ${await response.text()}\n${this.lines.slice(-5).join('\n')}`);
  }
}

function configOf(options: WorkerdOptions): string {
  const { objects, vars = {}, compatibilityDate = '2024-04-03', compatibilityFlags = [], port = 0 } = options;
  const text = JSON.stringify;
  const bindings = [
    ...Object.entries(objects).map(([name, type]) => `(name = ${text(name)}, durableObjectNamespace = ${text(type)})`),
    ...Object.entries(vars).map(([name, value]) => `(name = ${text(name)}, json = ${text(text(value))})`),
  ];
  const namespaces = Object.values(objects).map(
    (type) => `(className = ${text(type)}, uniqueKey = ${text(type)}, enableSql = true)`,
  );
  return `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "main", worker = (
      modules = [(name = "worker.js", esModule = embed "worker.js")],
      compatibilityDate = ${text(compatibilityDate)},
      compatibilityFlags = ${text(compatibilityFlags)},
      bindings = [${bindings.join(', ')}],
      durableObjectNamespaces = [${namespaces.join(', ')}],
      durableObjectStorage = (localDisk = "objects"),
    )),
    (name = "objects", disk = (path = "objects", writable = true)),
    (name = "internet", network = (allow = [])),
  ],
  sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "main")],
);
`;
}
