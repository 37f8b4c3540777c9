// Fetches an effect and the files that it names.

import { MotesError } from './error.js';
import { withParts } from './parts.js';
import { baseUrl } from './support.js';
import { Files } from './wasm/runtime.js';

export interface LoadOptions {
  /** Which system of a script to load. It may be left out if there is only one. */
  system?: string;
  /**
   * Further files to search, by URLs from the effect's own. A server has no list of its files, so name a script's `.material`
   * files here, and any texture that is not at the path that names it.
   */
  resources?: (string | URL)[];
  /** The file's text. It is then not fetched, and its URL only says where its textures are. */
  text?: string;
  /** Options for every `fetch` of the effect's files, such as a `signal` or `credentials`. */
  request?: RequestInit;
}

/** A file's path from the root of its server, which is how the loader and its messages know it. */
function pathOf(url: URL): string {
  return decodeURIComponent(url.pathname.slice(1));
}

/** Returns nothing if there is no such file. */
async function fetchFile(url: URL, request?: RequestInit): Promise<Uint8Array | undefined> {
  try {
    const response = await fetch(url, request);
    // Many servers answer for a missing file with the site's own page, and buckets with 403.
    if (
      [403, 404].includes(response.status) ||
      (response.ok && response.headers.get('content-type')?.startsWith('text/html'))
    )
      return;
    if (response.ok) return new Uint8Array(await response.arrayBuffer());
    throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
  } catch (cause) {
    request?.signal?.throwIfAborted();
    throw new MotesError(`cannot fetch ${url.href}: ${cause instanceof Error ? cause.message : String(cause)}`, {
      cause,
    });
  }
}

export async function fetchEffect(
  address: string | URL,
  { system, resources = [], text, request }: LoadOptions,
): Promise<Files> {
  const url = new URL(address, baseUrl());
  const contents = text === undefined ? await fetchFile(url, request) : new TextEncoder().encode(text);
  if (!contents) throw new MotesError(`cannot fetch ${url.href}: the server has no such file, or refuses it`);

  const listed = new Map(
    resources.map((resource) => new URL(resource, url)).map((resource) => [pathOf(resource), resource]),
  );
  // A name in a file is only ever a path on the effect's own server.
  const urlOf = (path: string): URL =>
    listed.get(path) ?? new URL(`/${path.split('/').filter(Boolean).map(encodeURIComponent).join('/')}`, url);
  // A bundler may inline a small file as a `data:` URL, which has no path.
  const hasPath = url.pathname.startsWith('/');
  const path = hasPath ? pathOf(url) : 'effect.ron';
  const files = new Files(path, [...listed.keys()]);
  try {
    files.supply(path, contents);
    const attempt = (): Promise<string[]> => withParts(() => files.attempt(system));
    for (let needed = await attempt(); needed.length > 0; needed = await attempt()) {
      const fetched = await Promise.all(
        needed.map(async (name) => (hasPath || listed.has(name) ? fetchFile(urlOf(name), request) : undefined)),
      );
      needed.forEach((name, nth) => files.supply(name, fetched[nth]));
    }
    return files;
  } catch (error) {
    files.free();
    throw error;
  }
}
