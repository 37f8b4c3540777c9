import { MotesError } from './error.js';

/** Throws, with advice, unless the browser can give a WebGPU adapter. */
export async function checkWebGpu(): Promise<void> {
  if (!isSecureContext) {
    throw new MotesError('motes needs WebGPU, which a browser gives only to pages from https: or localhost');
  }
  const { gpu } = navigator as { gpu?: GPU };
  if (!gpu) {
    throw new MotesError('motes needs WebGPU, which this browser lacks; try a current Chrome, Edge, Firefox or Safari');
  }
  if (!(await gpu.requestAdapter())) {
    throw new MotesError(
      'motes needs WebGPU, but the browser has no adapter; see that its hardware acceleration is on',
    );
  }
}

/** What a relative URL is relative to, in a page or in a worker. */
export function baseUrl(): string {
  return typeof document === 'undefined' ? location.href : document.baseURI;
}
