// What the page does for the editor's WebAssembly. `src/bin/site/host.rs` documents these.

import { PipelineBuilds } from '../js/pipelines.js';
import { element, messageOf } from './dom.js';
import { keepDocument, keepFile } from './storage.js';

export { pause } from '../js/pause.js';

let builds: PipelineBuilds | undefined;

export function showStatus(message: string): void {
  element('#status', HTMLElement).textContent = message;
}

export function showStorageError(error: unknown): void {
  showStatus(`Work will not survive a reload, so save it: ${messageOf(error)}`);
}

export function storeFile(path: string, contents: Uint8Array | undefined, modified: number): void {
  keepFile(path, contents && { contents, modified }).catch(showStorageError);
}

export function download(name: string, contents: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([contents], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function adoptDevice(device: GPUDevice): void {
  builds = new PipelineBuilds(device);
  void device.lost.then(({ message }) => showFailure(`the GPU device is lost: ${message}`));
}

export async function finishPipelines(): Promise<void> {
  await builds?.finish().catch((error: unknown) => showStatus(messageOf(error)));
}

export function documentChanged(path: string | undefined, name: string): void {
  document.title = `${name} · motes`;
  element('#link', HTMLInputElement).hidden = true;
  try {
    keepDocument({ path, name });
  } catch (error) {
    showStorageError(error);
  }
}

/** Covers the editor with a message. */
export function showMessage(message: string): void {
  element('#message', HTMLElement).textContent = message;
  element('#cover progress', HTMLElement).hidden = true;
  element('#cover', HTMLElement).hidden = false;
}

export function showFailure(message: string): void {
  showMessage(`The editor has stopped: ${message}. Reload the page. Your edits are kept.`);
  // The effect may be the cause, and must not stop the next visit too.
  keepDocument({});
}
