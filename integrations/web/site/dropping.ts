// Reads the files and folders that are dropped on the page.

/** A file, and its path from the folder that it was dropped from. */
export type DroppedFile = [path: string, file: File];

const MOST_FILES = 20_000;
const MOST_BYTES = 1 << 30;

async function addEntry(entry: FileSystemEntry, files: DroppedFile[]): Promise<void> {
  if (entry.name.startsWith('.')) return;
  if (files.length > MOST_FILES) throw new Error(`there are more than ${MOST_FILES} files`);
  if (entry.isFile) {
    files.push([
      entry.fullPath.slice(1),
      await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
    ]);
    return;
  }
  // A folder's entries come in batches, the last of which is empty.
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const nextBatch = (): Promise<FileSystemEntry[]> =>
    new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await nextBatch(); batch.length > 0; batch = await nextBatch()) {
    for (const inner of batch) await addEntry(inner, files);
  }
}

export async function droppedFiles(transfer: DataTransfer): Promise<DroppedFile[]> {
  // The items can be read only until the event's handler first waits.
  const items = Array.from(transfer.items, (item) => item.webkitGetAsEntry() ?? item.getAsFile());
  const files: DroppedFile[] = [];
  for (const item of items) {
    if (item instanceof File) files.push([item.name, item]);
    else if (item) await addEntry(item, files);
  }
  return files;
}

export function checkSize(files: DroppedFile[]): void {
  if (files.reduce((sum, [, file]) => sum + file.size, 0) > MOST_BYTES)
    throw new Error('they are more than 1 GiB together');
}
