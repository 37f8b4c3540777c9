// Drives the worker, so that a hang, a crash or a lost device fails only one case.

import { messageOf } from './dom.js';
import type { Reply, Request } from './suites-worker.js';

export interface CaseResult {
  particles: number;
  max_error: number | null;
  failure: string | null;
  difference: unknown;
}

export type Row = [name: string, result: CaseResult, seconds: number];

/** A case that takes longer than this many seconds has hung. */
const TIMEOUT = 300;

export class Suites {
  #worker?: Worker;

  constructor(private readonly signal: AbortSignal) {}

  /** Calls `onCase` after each case whose name contains `filter`, and returns the report as JSON. */
  async conform(filter: string, onCase: (row: Row, total: number) => void): Promise<string> {
    const names = (await this.#ask({ kind: 'names' })).split('\n').filter((name) => name.includes(filter));
    if (names.length === 0) throw new Error(`no case's name contains \`${filter}\``);
    const rows: Row[] = [];
    for (const name of names) {
      const start = performance.now();
      const result = await this.#run(name);
      // As in `motes conform`, any failure but a numerical difference gives the next case a new device.
      if (result.failure !== null && result.difference === null) this.close();
      const row: Row = [name, { ...result, max_error: result.max_error ?? 3e38 }, (performance.now() - start) / 1000];
      rows.push(row);
      onCase(row, names.length);
    }
    return this.#ask({ kind: 'report', rows: JSON.stringify(rows) });
  }

  async bench(filter: string, onLine: (line: string) => void): Promise<void> {
    await this.#ask({ kind: 'bench', filter }, onLine);
  }

  close(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  async #run(name: string): Promise<CaseResult> {
    try {
      return JSON.parse(await this.#ask({ kind: 'run', name })) as CaseResult;
    } catch (error) {
      this.signal.throwIfAborted();
      return { particles: 0, max_error: 0, failure: messageOf(error), difference: null };
    }
  }

  /** The benchmarks, which have `onLine`, may take any time. */
  #ask(request: Request, onLine?: (line: string) => void): Promise<string> {
    const worker = (this.#worker ??= new Worker(new URL('./suites-worker.ts', import.meta.url), { type: 'module' }));
    let timer: ReturnType<typeof setTimeout> | undefined;
    return new Promise<string>((resolve, reject) => {
      if (!onLine)
        timer = setTimeout(() => reject(new Error(`it hung: there was no result after ${TIMEOUT} s`)), TIMEOUT * 1000);
      this.signal.onabort = () => reject(new Error('it was stopped'));
      worker.onerror = (event) => reject(new Error(`it crashed: ${event.message || 'its script did not load'}`));
      worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        if ('line' in data) onLine?.(data.line);
        else if ('value' in data) resolve(data.value);
        else reject(new Error(data.error));
      };
      worker.postMessage(request);
    }).finally(() => clearTimeout(timer));
  }
}
