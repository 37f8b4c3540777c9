// Runs the conformance suite and the benchmarks away from the page's thread. It answers each request with one reply.

import { checkWebGpu } from '../js/support.js';
import { messageOf } from './dom.js';
import init, { Conformance, runBenchmarks } from './wasm/site.js';
import wasmUrl from './wasm/site_bg.wasm?url';

export type Request =
  | { kind: 'names' }
  | { kind: 'run'; name: string }
  | { kind: 'report'; rows: string }
  | { kind: 'bench'; filter: string };

/** A `line` of the benchmarks' report comes before the reply. */
export type Reply = { value: string } | { error: string } | { line: string };

const ready = checkWebGpu().then(() => init({ module_or_path: wasmUrl }));
let conformance: Conformance | undefined;

function reply(message: Reply): void {
  postMessage(message);
}

async function answer(request: Request): Promise<string> {
  await ready;
  if (request.kind === 'bench') {
    await runBenchmarks(request.filter, navigator.userAgent, (line) => reply({ line }));
    return '';
  }
  conformance ??= await Conformance.open();
  if (request.kind === 'names') return conformance.names().join('\n');
  return request.kind === 'run' ? conformance.run(request.name) : conformance.report(navigator.userAgent, request.rows);
}

onmessage = ({ data }: MessageEvent<Request>) => {
  answer(data).then(
    (value) => reply({ value }),
    (error: unknown) => reply({ error: messageOf(error) }),
  );
};
