import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { brotliCompressSync } from 'node:zlib';

import { complaints, packagePage, pictureOf, pngOf, root, square } from './support.js';

const WASM = resolve(root, 'dist/wasm');

/** A TGA file of one pixel. */
const tgaOf = ([r, g, b]) => Buffer.from([0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, b, g, r]);

/** Lists the paths of the package's files that a page has asked for. */
function downloadsOf(page) {
  const paths = [];
  page.on('request', (request) => paths.push(new URL(request.url()).pathname));
  return () => paths.splice(0).filter((path) => path.startsWith('/package/'));
}

const partsIn = (paths) => paths.flatMap((path) => /split_(\w+)\.\w+\.wasm$/.exec(path)?.[1] ?? []);

async function playerPage(files, options = {}) {
  const page = await packagePage(files);
  const downloads = downloadsOf(page);
  await page.evaluate(async (options) => {
    const { CanvasPlayer } = await import('motes');
    const canvas = document.querySelector('canvas');
    window.player = await CanvasPlayer.create(canvas, { autoplay: false, bloom: false, ...options });
    player.camera = { eye: [0, 0, 5], target: [0, 0, 0] };
    window.show = async (url) => {
      window.shown?.dispose();
      window.shown = await player.particles.load(url);
      shown.spawn();
      player.frame(0.1);
    };
  }, options);
  return { page, downloads };
}

test('an effect with a PNG texture plays after at most 1 MB with Brotli', async () => {
  const { page, downloads } = await playerPage({
    '/fx.ron': square(1, 'texture: "green.png"'),
    '/green.png': pngOf([0, 255, 0]),
  });
  await page.evaluate(() => show('fx.ron'));
  (await pictureOf(page)).expect(32, 32, [0, 1, 0]);
  const paths = downloads();
  const sizeOf = (path) => brotliCompressSync(readFileSync(resolve(root, path.replace('/package/', '')))).length;
  const bytes = paths.reduce((sum, path) => sum + sizeOf(path), 0);
  assert.ok(paths.includes('/package/dist/wasm/runtime_bg.wasm') && bytes <= 1_000_000, `${bytes} bytes`);
});

test('each other part is downloaded once, by the first effect that needs it', async () => {
  const green = 'colour: (0, 1, 0)';
  const mesh = (name) =>
    `(version: 2, emitters: [(emission: Burst(1), shape: Mesh(mesh: "${name}"))],
      templates: [(life: 99, speed: 0, size: 9, ${green}, renderers: [Billboard(material: (texture: "motes:white", blend: Alpha))])])`;
  const files = {
    '/tga.ron': square(1, 'texture: "green.tga"'),
    '/green.tga': tgaOf([0, 255, 0]),
    '/expression.ron': square(1, undefined, 'colour: (expr: "vec3f(0, 1, 0)")'),
    '/shader.ron': square(1, 'texture: "motes:white", shader: (code: "green.wgsl")'),
    '/green.wgsl': 'fn shade(in: Fragment) -> vec4f { return vec4f(0, 1, 0, 1); }',
    '/figure.ron': mesh('motes:figure'),
    '/obj.ron': mesh('triangle.obj'),
    '/triangle.obj': 'v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n',
    '/utf16.ron': Buffer.from(`\ufeff${square(1, undefined, green)}`, 'utf16le'),
    '/first.ron': square(1, undefined, green).replace('version: 2', 'version: 1'),
    '/script.particle':
      'particle_system S\n{\nmaterial M\nemitter Point\n{\nvelocity 0\nemission_rate 99\ncolour 0 1 0\n}\n}\n' +
      'material M\n{\ntechnique\n{\npass\n{\nlighting off\n}\n}\n}',
  };
  const orders = [
    { tga: ['images'], expression: ['wgsl'], shader: [], figure: ['meshes'], obj: [], utf16: ['old_files'], first: [] },
    { first: ['old_files'], obj: ['meshes'], shader: ['wgsl'], 'script.particle': ['scripts'] },
  ];
  for (const order of orders) {
    const { page, downloads } = await playerPage(files);
    for (const [name, parts] of Object.entries(order)) {
      await page.evaluate((url) => show(url), name.includes('.') ? name : `${name}.ron`);
      assert.deepEqual(partsIn(downloads()), parts, name);
      (await pictureOf(page)).expect(32, 32, [0, 1, 0]);
    }
  }
});

test('parts come from beside `wasmUrl`, a failed download says why, and the next try succeeds', async () => {
  const copies = readdirSync(WASM).map((name) => [`/copy/${name}`, readFileSync(resolve(WASM, name))]);
  const files = Object.fromEntries(copies);
  const { page, downloads } = await playerPage(files, { wasmUrl: 'copy/runtime_bg.wasm' });
  const addField = () =>
    page.evaluate(() =>
      player.particles.addField({ force: { type: 'Curl', amplitude: 1, flow: { expr: 'vec3f(time)' } } }).then(
        () => 'added',
        (error) => `${error.name}: ${error.message}`,
      ),
    );
  const [path, part] = copies.find(([path]) => path.includes('split_wgsl'));
  files[path] = 503;
  assert.match(
    await addField(),
    /^MotesError: cannot load http:.*\/copy\/split_wgsl\.\w+\.wasm: the server answered 503/,
  );
  assert.match(complaints.shift(), /503/);
  files[path] = part;
  assert.equal(await addField(), 'added');
  assert.ok(downloads().every((path) => path.endsWith('.js')));
});

test('settings that wait for a part do not undo later ones', async () => {
  const { page } = await playerPage({ '/fx.ron': square(1) });
  const [{ velocity }] = await page.evaluate(async () => {
    const { particles } = player;
    const pull = (acceleration) => ({ force: { type: 'Gravity', acceleration } });
    const field = await particles.addField(pull([0, 0, 0]));
    const waiting = field.set({ force: { type: 'Curl', amplitude: 9, flow: { expr: 'vec3f(time)' } } });
    await Promise.all([waiting, field.set(pull([3, 0, 0]))]);
    const instance = (await particles.load('fx.ron')).spawn();
    particles.update(0.1);
    return instance.readParticles();
  });
  assert.deepEqual(velocity.map(Math.sign), [1, 0, 0]);
});
