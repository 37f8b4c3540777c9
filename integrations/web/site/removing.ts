// The dialog in which the user removes files that the browser keeps.

import { element } from './dom.js';
import { showStatus, storeFile } from './host.js';
import { storedFiles } from './storage.js';
import { forgetFile } from './wasm/site.js';

function choiceOf(path: string, bytes: number): HTMLLabelElement {
  const label = document.createElement('label');
  const box = Object.assign(document.createElement('input'), { type: 'checkbox', value: path });
  label.append(box, ` ${path} (${Math.ceil(bytes / 1000)} KB)`);
  return label;
}

export async function askWhichFilesToRemove(): Promise<void> {
  const [dialog, list] = [element('#removing', HTMLDialogElement), element('#removing div', HTMLElement)];
  // The editor's own state is in a hidden folder.
  const files = [...(await storedFiles())].filter(([path]) => !path.startsWith('/.'));
  if (files.length === 0) return showStatus('This browser keeps no files.');
  list.replaceChildren(...files.map(([path, { contents }]) => choiceOf(path, contents.length)));
  dialog.returnValue = '';
  dialog.onclose = (): void => {
    if (dialog.returnValue !== 'remove') return;
    const chosen = list.querySelectorAll<HTMLInputElement>('input:checked');
    for (const { value: path } of chosen) {
      forgetFile(path);
      storeFile(path, undefined, 0);
    }
    showStatus(`Removed ${chosen.length} of ${files.length} files.`);
  };
  dialog.showModal();
}
