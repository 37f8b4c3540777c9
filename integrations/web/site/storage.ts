// Keeps the editor's files in the browser, between visits.

import { createStore, del, entries, set } from 'idb-keyval';
import type { UseStore } from 'idb-keyval';

export interface StoredFile {
  contents: Uint8Array;
  /** In milliseconds since 1970. */
  modified: number;
}

/** An effect of the gallery has no path. */
export interface OpenDocument {
  path?: string;
  name?: string;
}

const DOCUMENT_KEY = 'motes document';

/** Tells the other tabs of each change. */
const changes = new BroadcastChannel('motes files');

let opened: UseStore | undefined;

function store(): UseStore {
  return (opened ??= createStore('motes', 'files'));
}

export async function storedFiles(): Promise<Map<string, StoredFile>> {
  return new Map(await entries<string, StoredFile>(store()));
}

/** With no `file`, the path is forgotten. */
export async function keepFile(path: string, file?: StoredFile): Promise<void> {
  changes.postMessage([path, file]);
  await (file ? set(path, file, store()) : del(path, store()));
}

/** Calls `listener` when another tab keeps or forgets a file. */
export function watchFiles(listener: (path: string, file?: StoredFile) => void): void {
  changes.onmessage = ({ data }: MessageEvent<[string, StoredFile?]>) => listener(...data);
}

/** Each tab remembers its own effect, and a new tab opens the latest of any. */
export function lastDocument(): OpenDocument {
  return JSON.parse(sessionStorage.getItem(DOCUMENT_KEY) ?? localStorage.getItem(DOCUMENT_KEY) ?? '{}') as OpenDocument;
}

export function keepDocument(document: OpenDocument): void {
  [sessionStorage, localStorage].forEach((storage) => storage.setItem(DOCUMENT_KEY, JSON.stringify(document)));
}
