import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { after, afterEach } from 'node:test';
import { PNG } from 'pngjs';

import { launchChromium, serveSite } from '../tools/browser.js';

export const root = resolve(import.meta.dirname, '..');
export const [site, browser] = [await serveSite(), await launchChromium()];
after(() => Promise.all([browser.close(), site.close()]));

/** What the pages have thrown or logged, such as WebGPU's validation errors. A test may take out what it expects. */
export const complaints = [];
afterEach(async () => {
  await Promise.all(browser.contexts().map((context) => context.close()));
  assert.deepEqual(complaints.splice(0), []);
});

export async function newPage(viewport = { width: 64, height: 64 }) {
  const page = await (await browser.newContext({ viewport })).newPage();
  page.setDefaultTimeout(300_000);
  page.on('pageerror', (error) => complaints.push(error.stack));
  page.on('console', (message) => {
    const matters =
      ['error', 'warning'].includes(message.type()) && !message.text().startsWith('Failed to load resource');
    if (matters) complaints.push(message.text());
  });
  return page;
}

const IMPORTS = {
  motes: '/package/dist/index.js',
  'motes/three': '/package/dist/three.js',
  'three/webgpu': '/package/node_modules/three/build/three.webgpu.js',
};

/** Opens a page with a canvas that can import the package, on a server with these `files`. A number is a status. */
export async function packagePage(files = {}) {
  const page = await newPage();
  const body = `<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>
    <body style="margin: 0"><canvas style="display: block; width: 64px; height: 64px"></canvas>`;
  await page.route('**/*', (route) => {
    const path = decodeURIComponent(new URL(route.request().url()).pathname);
    const file = files[path] ?? 404;
    const contentType = path.endsWith('.wasm') ? 'application/wasm' : 'application/octet-stream';
    if (path === '/') return route.fulfill({ contentType: 'text/html', body });
    if (path.startsWith('/package/')) return route.fulfill({ path: resolve(root, path.replace('/package/', '')) });
    return route.fulfill(typeof file === 'number' ? { status: file } : { contentType, body: file });
  });
  await page.goto(site.url);
  return page;
}

/** An effect with one still particle that lives for ever. */
export function square(size, material = 'texture: "motes:white"', template = '') {
  return `(version: 2, emitters: [(emission: Burst(1))],
    templates: [(life: 9999, speed: 0, size: ${size}, renderers: [Billboard(material: (blend: Alpha, ${material}))], ${template})])`;
}

export function pngOf(rgb) {
  return PNG.sync.write(Object.assign(new PNG({ width: 1, height: 1 }), { data: Buffer.from([...rgb, 255]) }));
}

/** The page's picture. `at` gives a pixel's linear colour. */
export async function pictureOf(page) {
  const { data, width, height } = PNG.sync.read(await page.screenshot());
  const linear = (byte) => (byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
  const at = (x, y) => Array.from(data.subarray(4 * (y * width + x)).subarray(0, 3), linear);
  return {
    at,
    count: (test) => Array.from({ length: width * height }, (_, nth) => at(nth, 0)).filter(test).length,
    // The tolerance is two steps of 8-bit sRGB near white.
    expect: (x, y, rgb) => assertNear(at(x, y), rgb, 0.018),
  };
}

export function assertNear(found, expected, tolerance) {
  assert.ok(
    expected.every((number, nth) => Math.abs(found[nth] - number) <= tolerance),
    `${found} is not ${expected}`,
  );
}

/** Calls `check` until it stops throwing. */
export async function eventually(check) {
  for (const start = Date.now(); ; await new Promise((resolve) => setTimeout(resolve, 300))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() - start > 200_000) throw error;
    }
  }
}

/** Loads, plays and disposes of `count` effects in each of three rounds, and checks that the last takes no more memory. */
export async function expectMemoryToLevelOff(count) {
  const page = await packagePage({ '/paint.png': pngOf([255, 0, 0]), '/fx.ron': square(1, 'texture: "paint.png"') });
  const rounds = await page.evaluate(async (count) => {
    const { CanvasPlayer } = await import('motes');
    const player = await CanvasPlayer.create(document.querySelector('canvas'), { autoplay: false, bloom: false });
    const { memory } = await (await import('/package/dist/wasm/runtime.js')).default();
    const rounds = [];
    while (rounds.length < 3) {
      for (let nth = 0; nth < count; nth++) {
        const effect = await player.particles.load('fx.ron');
        Array.from({ length: 50 }, () => effect.spawn({ scale: 0.01 }));
        player.frame(1 / 60);
        effect.dispose();
        await player.particles.readCounts();
      }
      rounds.push({ wasm: memory.buffer.byteLength, ...player.particles.usage });
    }
    player.dispose();
    return { rounds, reason: (await player.particles.device.lost).reason };
  }, count);
  assert.deepEqual(rounds.rounds[2], rounds.rounds[1]);
  assert.deepEqual([rounds.rounds[2].textureBytes, rounds.reason], [0, 'destroyed']);
}
