import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { eventually, expectMemoryToLevelOff, newPage, packagePage, pictureOf, root, site } from '../support.js';

test('the whole conformance suite passes', () => {
  execFileSync('node', ['tools/conform.js'], { cwd: root, stdio: 'inherit' });
});

test('the package plays every effect of the gallery', async () => {
  const folder = join(root, '../../effects');
  const names = readdirSync(folder).filter((name) => name.endsWith('.ron'));
  const page = await packagePage(
    Object.fromEntries(names.map((name) => [`/${name}`, readFileSync(join(folder, name))])),
  );
  await page.evaluate(async () => (window.particles = await (await import('motes')).Particles.create()));
  for (const name of names) {
    const live = await page.evaluate(async (name) => {
      const effect = await particles.load(name);
      const instance = effect.spawn();
      for (let nth = 1; nth <= 6; nth++) {
        instance.setTransform({ position: [nth / 10, 0, 0] });
        particles.update(1 / 30);
      }
      const { live } = await particles.readCounts();
      effect.dispose();
      return live;
    }, name);
    assert.ok(live > 0, name);
  }
});

test('memory levels off over thousands of effects', () => expectMemoryToLevelOff(700));

test('the page runs the benchmarks', async () => {
  const page = await newPage({ width: 800, height: 600 });
  await page.goto(`${site.url}conform.html`);
  await page.fill('#filter', '1,000 instances');
  await page.click('#bench');
  await page.locator('#stop:disabled').waitFor();
  assert.match(await page.textContent('#report'), /\| 1,000 instances of 100 \| Hardware \| \d+( \| \d+\.\d\d){4} \|/);
});

test("the packed package works by its README in a new Vite project, in Vite's server and in its build", async (context) => {
  const project = mkdtempSync(join(tmpdir(), 'motes-'));
  context.after(() => rmSync(project, { recursive: true }));
  const run = (command, ...rest) => execFileSync(command, rest, { cwd: project, encoding: 'utf8' }).trim();
  const readme = readFileSync(join(root, 'README.md'), 'utf8');
  const block = (language) => readme.split(`\`\`\`${language}\n`)[1].split('```')[0];
  mkdirSync(join(project, 'public'));
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(project, 'index.html'), block('html'));
  writeFileSync(join(project, 'main.js'), block('js'));
  // An expression makes the page download a further part.
  const withExpression = block('ron').replace('size: 0.2', 'size: (expr: "0.1 * 2")');
  assert.notEqual(withExpression, block('ron'));
  writeFileSync(join(project, 'public/fire.ron'), withExpression);
  run('npm', 'install', 'vite', run('npm', 'pack', '--silent', root));

  const vite = await import(pathToFileURL(join(project, 'node_modules/vite/dist/node/index.js')));
  const address = { host: '127.0.0.1', port: 0 };
  const config = { root: project, logLevel: 'warn', server: address, preview: address };
  await vite.build(config);
  for (const server of [await vite.preview(config), await (await vite.createServer(config)).listen()]) {
    context.after(() => server.close());
    const page = await newPage({ width: 200, height: 200 });
    await page.goto(server.resolvedUrls.local[0]);
    await eventually(async () =>
      assert.ok((await pictureOf(page)).count(([red, , blue]) => red > 0.9 && blue < 0.5) > 50),
    );
    await page.close();
  }
});
