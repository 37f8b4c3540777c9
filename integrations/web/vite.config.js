import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { defineConfig } from 'vite';

const root = resolve(import.meta.dirname, 'site');
const pages = ['index.html', 'conform.html', 'examples/canvas.html', 'examples/three.html'];

export default defineConfig({
  root,
  // The site can be put in any folder of a server.
  base: './',
  appType: 'mpa',
  // A compressed response does not say how long it will be, so the progress bar is told.
  define: { WASM_BYTES: statSync(resolve(root, 'wasm/site_bg.wasm')).size },
  worker: { format: 'es' },
  preview: { host: '127.0.0.1' },
  build: {
    outDir: process.env.MOTES_SITE ?? resolve(import.meta.dirname, '../../target/web/site'),
    emptyOutDir: true,
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 2000,
    rolldownOptions: { input: pages.map((page) => resolve(root, page)) },
  },
});
