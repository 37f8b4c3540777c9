// Links that carry an effect and its files in their fragments, which a browser sends to no server.
//
// After `#effect=` comes Base64 for URLs of a zlib stream. That holds a line of JSON, which lists each file's path and length,
// and then the files' bytes. The first file is the effect.

export type SharedFile = [path: string, contents: Uint8Array<ArrayBuffer>];

const PREFIX = '#effect=';
/** Chromium refuses a URL of more than 2 MiB. */
const MOST_CHARACTERS = 2_000_000;
const MOST_BYTES = 32 << 20;
const MOST_FILES = 256;

export function isLink(fragment: string): boolean {
  return fragment.startsWith(PREFIX);
}

export async function toFragment(files: SharedFile[]): Promise<string> {
  const listing = `${JSON.stringify(files.map(([path, contents]) => [path, contents.length]))}\n`;
  const whole = new Blob([listing, ...files.map(([, contents]) => contents)]);
  const bytes = new Uint8Array(
    await new Response(whole.stream().pipeThrough(new CompressionStream('deflate'))).arrayBuffer(),
  );
  if (files.length > MOST_FILES || whole.size > MOST_BYTES || (bytes.length * 4) / 3 > MOST_CHARACTERS) {
    throw new Error('its files are too large for a link, which holds about 1.5 MB; send the files themselves');
  }
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return PREFIX + base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

async function inflate(text: string): Promise<Uint8Array<ArrayBuffer>> {
  let [length, isTooLarge] = [0, text.length > MOST_CHARACTERS];
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      isTooLarge ||= (length += chunk.length) > MOST_BYTES;
      if (isTooLarge) controller.error();
      else controller.enqueue(chunk);
    },
  });
  try {
    const bytes = Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (letter) =>
      letter.charCodeAt(0),
    );
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate')).pipeThrough(limit);
    return new Uint8Array(await new Response(stream).arrayBuffer());
  } catch (cause) {
    throw new Error(
      isTooLarge ? `it holds more than ${MOST_BYTES >> 20} MiB` : 'it is damaged, or has been cut short',
      { cause },
    );
  }
}

/** A path must stay within the link's own folder. */
function isEntry(entry: unknown): entry is [string, number] {
  const [path, length] = Array.isArray(entry) ? (entry as unknown[]) : [];
  const isPlain = (name: string): boolean => name !== '' && !name.startsWith('.');
  return (
    typeof path === 'string' &&
    path.length < 1024 &&
    path.split('/').every(isPlain) &&
    Number.isInteger(length) &&
    Number(length) >= 0
  );
}

export async function fromFragment(fragment: string): Promise<SharedFile[]> {
  const bytes = await inflate(fragment.slice(PREFIX.length));
  let start = bytes.indexOf('\n'.charCodeAt(0)) + 1;
  const listing: unknown = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)));
  const isListing =
    Array.isArray(listing) && listing.length > 0 && listing.length <= MOST_FILES && listing.every(isEntry);
  if (!isListing || listing.reduce((sum, [, length]) => sum + length, start) !== bytes.length) {
    throw new Error('its list of files is not valid');
  }
  return listing.map(([path, length]) => [path, bytes.slice(start, (start += length))]);
}

/** Each link has a folder of its own, so that it replaces none of the user's files. */
export async function folderFor(fragment: string): Promise<string> {
  const digest = new DataView(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(fragment)));
  return `/links/${digest.getBigUint64(0).toString(36)}`;
}
