// Downloads the parts of the runtime that a call turns out to need, such as the readers of scripts.

import { MotesError } from './error.js';
import { MissingParts } from './wasm/runtime.js';

let runtimeUrl: URL | undefined;
let failure: MotesError | undefined;

/** Has the parts fetched from beside this file, and not from where a bundler put them. */
export function fetchPartsBeside(url: URL): void {
  runtimeUrl = url;
}

/** The loader that `motes-bindgen` writes calls this in place of `fetch`. `name` is the file's own, which a bundler may change. */
export async function fetchPart(bundled: URL, name: string): Promise<Response> {
  const url = runtimeUrl ? new URL(name, runtimeUrl) : bundled;
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
    // Compiling a stream demands this type, which some servers do not give.
    return new Response(await response.arrayBuffer(), { headers: { 'content-type': 'application/wasm' } });
  } catch (cause) {
    failure = new MotesError(`cannot load ${url.href}: ${cause instanceof Error ? cause.message : String(cause)}`, {
      cause,
    });
    throw failure;
  }
}

/** Runs `call` at once. If it lacked any parts, it runs again once those have come. */
export async function withParts<T>(call: () => T): Promise<T> {
  for (;;) {
    let missing;
    try {
      const result = call();
      missing = MissingParts.take();
      if (!missing) return result;
    } catch (error) {
      missing = MissingParts.take();
      if (!missing) throw error;
    }
    failure = undefined;
    await missing.download().catch((error: unknown) => {
      throw failure ?? error;
    });
  }
}
