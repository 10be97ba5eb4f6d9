// What the fixtures use of modules that only workerd has, or that only the benchmark installs.

declare module 'cloudflare:workers' {
  export class DurableObject {
    protected readonly ctx: import('@cloudflare/workers-types').DurableObjectState;
  }
}

declare module 'agents/schedules' {
  export class Scheduler {
    constructor(options: { callbacks: Record<string, () => void> });
    set(when: Date, callback: string, payload: unknown): Promise<unknown>;
  }
}

declare module 'agents/lifecycle' {
  export const Lifecycle: { install(host: object): { use(capability: object): unknown } };
}
