import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { deflateSync } from 'node:zlib';

import { eventually, newPage, pictureOf, pngOf, site } from './support.js';

const TWO_SQUARES = `// The author's own comment.
(
    version: 2,
    templates: [
        (name: "left", life: 9999, speed: 0, size: 1, renderers: [Billboard(material: (texture: "art/red.png", blend: Alpha))]),
        (name: "right", life: 9999, speed: 0, size: 1, renderers: [Billboard(material: (texture: "art/green.png", blend: Alpha))]),
    ],
    emitters: [
        (template: "left", emission: Burst(1), position: (-1, 0, 0)),
        (template: "right", emission: Burst(1), position: (1, 0, 0)),
    ],
)
`;
const FILES = { 'two.ron': TWO_SQUARES, 'art/red.png': pngOf([255, 0, 0]), 'art/green.png': pngOf([0, 255, 0]) };

function linkTo(files) {
  const listing = Object.entries(files).map(([path, contents]) => [path, Buffer.byteLength(contents)]);
  const bytes = Buffer.concat(
    [`${JSON.stringify(listing)}\n`, ...Object.values(files)].map((part) => Buffer.from(part)),
  );
  return `${site.url}#effect=${deflateSync(bytes).toString('base64url')}`;
}

async function openEditor(url) {
  const page = await newPage({ width: 900, height: 500 });
  await page.goto(url);
  await page.locator('#cover').waitFor({ state: 'hidden' });
  return page;
}

/** Waits until the picture has a red square or none, and a green square or none. */
function expectSquares(page, expected) {
  return eventually(async () => {
    const picture = await pictureOf(page);
    const shows = (channel) =>
      picture.count((rgb) => rgb.every((value, nth) => (nth === channel ? value > 0.9 : value < 0.1))) > 300;

    assert.deepEqual([shows(0), shows(1)], expected);
  });
}

test('a dropped folder is opened, edited, kept through a reload, saved and shared', async (context) => {
  const folder = join(mkdtempSync(join(tmpdir(), 'motes-')), 'fx');
  context.after(() => rmSync(join(folder, '..'), { recursive: true }));
  mkdirSync(join(folder, 'art'), { recursive: true });
  Object.entries(FILES).forEach(([path, contents]) => writeFileSync(join(folder, path), contents));

  // The gallery's first effect takes long to compile, so this starts from one with nothing in it.
  const page = await openEditor(linkTo({ 'blank.ron': '(version: 2)' }));
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', {
      type,
      x: 400,
      y: 200,
      data: { items: [], files: [folder], dragOperationsMask: 1 },
    });
  }
  await expectSquares(page, [true, true]);
  assert.equal(await page.title(), 'two · motes');

  // This selects the second emitter in the outline.
  await page.mouse.click(60, 267, { delay: 500 });
  await page.waitForTimeout(1000);
  await page.keyboard.press('Delete');
  await expectSquares(page, [true, false]);
  await page.reload();
  await expectSquares(page, [true, false]);

  const [download] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('Control+s')]);
  assert.equal(download.suggestedFilename(), 'two.ron');
  assert.equal(readFileSync(await download.path(), 'utf8'), TWO_SQUARES.replace(/.*template: "right".*\n/, ''));

  await page.click('#share');
  await page.locator('#link').waitFor();
  const link = await page.inputValue('#link');
  await page.close();
  await expectSquares(await openEditor(link), [true, false]);
});

test('a file that is removed is gone from the picture and the list after a reload', async () => {
  const page = await openEditor(linkTo(FILES));
  await expectSquares(page, [true, true]);
  await page.click('#remove');
  await page.getByLabel('art/green.png').check();
  await page.getByText('Remove the ticked files').click();
  await page.getByText('Removed 1 of 3 files.').waitFor();
  await page.reload();
  await expectSquares(page, [true, false]);
  await page.click('#remove');
  await page.getByLabel('art/red.png').waitFor();
  assert.equal(await page.getByRole('checkbox').count(), 2);
});

test("a link's effect fetches nothing and finds no other files, and its text stays text", async () => {
  const name = '<img src=x onerror=alert(1)>';
  const text = TWO_SQUARES.replace('version: 2,', `version: 2, name: "${name}",`).replace(
    'art/green.png',
    `${site.url}conform.html.png`,
  );
  const [page, requests] = [await newPage({ width: 900, height: 500 }), []];
  page.on('request', (request) => requests.push(new URL(request.url()).pathname));
  // This earlier link stands for the user's own files, of which the next must find none.
  await page.goto(linkTo({ 'blank.ron': '(version: 2)', 'conform.html.png': FILES['art/green.png'] }));
  await page.locator('#cover').waitFor({ state: 'hidden' });
  await page.goto(linkTo({ ...FILES, 'two.ron': text }));
  await expectSquares(page, [true, false]);
  assert.deepEqual([await page.title(), await page.locator('img').count()], [`${name} · motes`, 0]);
  assert.deepEqual(
    requests.filter((path) => path !== '/' && !path.startsWith('/assets/')),
    [],
  );
});

test('a bad link says why and opens the gallery, and a browser with no WebGPU is told so', async () => {
  for (const [link, reason] of [
    [linkTo(FILES).slice(0, -20), 'it is damaged, or has been cut short'],
    [linkTo({ '../two.ron': TWO_SQUARES }), 'its list of files is not valid'],
    [linkTo({ 'two.ron': Buffer.alloc(40 << 20) }), 'it holds more than 32 MiB'],
  ]) {
    const page = await newPage();
    await page.goto(link);
    await page.getByText(`The link cannot be opened: ${reason}.`).waitFor({ state: 'attached' });
    if (reason.includes('damaged')) await eventually(async () => assert.equal(await page.title(), 'explosion · motes'));
    await page.close();
  }
  const page = await newPage();
  await page.addInitScript(() => delete Navigator.prototype.gpu);
  await page.goto(site.url);
  await page.getByText('motes needs WebGPU, which this browser lacks').waitFor();
});
