// Starts the editor, and connects it to the page's buttons, drops and links.

import { checkWebGpu } from '../js/support.js';
import { element, messageOf } from './dom.js';
import { checkSize, droppedFiles } from './dropping.js';
import type { DroppedFile } from './dropping.js';
import { showFailure, showMessage, showStatus, showStorageError, storeFile } from './host.js';
import { folderFor, fromFragment, isLink, toFragment } from './link.js';
import { askWhichFilesToRemove } from './removing.js';
import { lastDocument, storedFiles, watchFiles } from './storage.js';
import type { OpenDocument, StoredFile } from './storage.js';
import init, { Editor, addFile, forgetFile, readFile } from './wasm/site.js';
import wasmUrl from './wasm/site_bg.wasm?url';

declare const WASM_BYTES: number;

const EFFECT = /\.(ron|particle|pu)$/i;
const IMAGE = /\.(png|jpe?g|tga|bmp|dds)$/i;

const canvas = element('canvas', HTMLCanvasElement);

async function loadWasm(): Promise<void> {
  const [bar, response] = [element('progress', HTMLProgressElement), await fetch(wasmUrl)];
  if (!response.ok || !response.body)
    throw new Error(`cannot fetch ${wasmUrl}: the server answered ${response.status}`);
  [bar.max, bar.value] = [WASM_BYTES, 0];
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bar.value += chunk.length;
      controller.enqueue(chunk);
    },
  });
  await init({
    module_or_path: new Response(response.body.pipeThrough(counter), {
      headers: { 'content-type': 'application/wasm' },
    }),
  });
}

function addAndKeep(path: string, contents: Uint8Array): void {
  const now = Date.now();
  addFile(path, contents, now);
  storeFile(path, contents, now);
}

/** Adds the files of the page's link, unless an earlier visit has, and returns its effect. */
async function openLink(stored: Map<string, StoredFile>): Promise<OpenDocument | undefined> {
  const fragment = location.hash;
  if (!isLink(fragment)) return;
  // A reload must show the user's later work, and not the link again.
  history.replaceState(null, '', location.pathname + location.search);
  try {
    const [files, folder] = [await fromFragment(fragment), await folderFor(fragment)];
    const placed = files.map(([path, contents]) => [`${folder}/${path}`, contents] as const);
    placed.filter(([path]) => !stored.has(path)).forEach(([path, contents]) => addAndKeep(path, contents));
    return { path: placed[0]?.[0] };
  } catch (error) {
    showStatus(`The link cannot be opened: ${messageOf(error)}.`);
  }
}

/** Effects and folders go to the root, and are opened. Other files go beside the open effect, which may be looking for them. */
async function addDropped(editor: Editor, dropping: DroppedFile[] | Promise<DroppedFile[]>): Promise<void> {
  try {
    const files = await dropping;
    checkSize(files);
    const effect = files.find(([path]) => EFFECT.test(path))?.[0];
    const folder = effect ? '' : (lastDocument().path?.replace(/\/[^/]*$/, '') ?? '');
    const read = async ([path, file]: DroppedFile) =>
      [`${folder}/${path}`, new Uint8Array(await file.arrayBuffer())] as const;
    const added = await Promise.all(files.map(read));
    const replaced = added.filter(([path, contents]) => indexedDB.cmp(readFile(path) ?? contents, contents) !== 0);
    const names = replaced.slice(0, 8).map(([path]) => path);
    if (
      names.length > 0 &&
      !confirm(`Replace ${replaced.length} of the files that this browser keeps?\n\n${names.join('\n')}`)
    )
      return;
    added.forEach(([path, contents]) => addAndKeep(path, contents));
    const only = files.length === 1 ? files[0]?.[0] : undefined;
    if (effect) editor.dropFile(`/${effect.split('/')[0]}`);
    else if (only && IMAGE.test(only)) editor.dropFile(`${folder}/${only}`);
    showStatus(`Added ${only ?? `${files.length} files`}.`);
  } catch (error) {
    showStatus(`The files cannot be added: ${messageOf(error)}.`);
  }
  canvas.focus();
}

async function share(editor: Editor): Promise<void> {
  const field = element('#link', HTMLInputElement);
  try {
    field.value = new URL(await toFragment(editor.exportFiles()), location.href).href;
    field.hidden = false;
    field.select();
    const isCopied = await navigator.clipboard.writeText(field.value).then(
      () => true,
      () => false,
    );
    showStatus(isCopied ? 'The link is copied.' : 'Copy this link.');
  } catch (error) {
    showStatus(`The effect cannot be shared: ${messageOf(error)}.`);
  }
}

async function start(): Promise<void> {
  await checkWebGpu();
  await loadWasm();
  const stored = new Map<string, StoredFile>();
  let last: OpenDocument = {};
  try {
    (await storedFiles()).forEach((file, path) => stored.set(path, file));
    last = lastDocument();
  } catch (error) {
    showStorageError(error);
  }
  stored.forEach(({ contents, modified }, path) => addFile(path, contents, modified));
  watchFiles((path, file) => (file ? addFile(path, file.contents, file.modified) : forgetFile(path)));
  const { path, name } = (await openLink(stored)) ?? last;
  const editor = await Editor.start(canvas, path, name);
  element('#cover', HTMLElement).hidden = true;
  canvas.focus();

  const [add, picker, remove, shareButton] = [
    element('#add', HTMLButtonElement),
    element('#files', HTMLInputElement),
    element('#remove', HTMLButtonElement),
    element('#share', HTMLButtonElement),
  ];
  add.disabled = remove.disabled = shareButton.disabled = false;
  add.onclick = () => picker.click();
  picker.onchange = () => {
    void addDropped(
      editor,
      Array.from(picker.files ?? [], (file) => [file.name, file]),
    );
    picker.value = '';
  };
  remove.onclick = () => void askWhichFilesToRemove().catch(showStorageError);
  shareButton.onclick = () => void share(editor);
  addEventListener('dragover', (event) => event.preventDefault());
  addEventListener('drop', (event) => {
    event.preventDefault();
    if (event.dataTransfer) void addDropped(editor, droppedFiles(event.dataTransfer));
  });
  addEventListener('hashchange', () => isLink(location.hash) && location.reload());
  addEventListener(
    'error',
    ({ error }) => error instanceof WebAssembly.RuntimeError && showFailure('it has met a fault of its own'),
  );
}

start().catch((error: unknown) => showMessage(`The editor cannot start: ${messageOf(error)}.`));
