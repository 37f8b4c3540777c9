// Serves the built site on 127.0.0.1, and opens headless Chromium with WebGPU.

import { resolve } from 'node:path';
import { chromium } from 'playwright-core';
import { preview } from 'vite';

/** @returns {Promise<{ url: string, close(): Promise<void> }>} */
export async function serveSite() {
  const server = await preview({ configFile: resolve(import.meta.dirname, '../vite.config.js'), preview: { port: 0 } });
  return { url: server.resolvedUrls?.local[0] ?? '', close: () => server.close() };
}

/**
 * `CHROMIUM` names the program. It draws with SwiftShader, unless `CHROMIUM_FLAGS` replaces the flags that choose that.
 * @returns {Promise<import('playwright-core').Browser>}
 */
export function launchChromium() {
  const software = '--use-webgpu-adapter=swiftshader --use-angle=swiftshader --use-vulkan=swiftshader';
  const flags = `--enable-unsafe-webgpu --enable-features=Vulkan ${process.env.CHROMIUM_FLAGS ?? software}`;
  // A software driver can take longer over one shader than the browser's watchdog allows.
  return chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: [...flags.trim().split(/\s+/), '--disable-gpu-watchdog'],
  });
}
