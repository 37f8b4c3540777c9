// Runs the conformance page in headless Chromium. Its exit statuses are those of `motes conform`.

import { parseArgs } from 'node:util';

import { launchChromium, serveSite } from './browser.js';

/** @returns {{ json?: boolean, filter?: string }} */
function readOptions() {
  try {
    return parseArgs({ options: { json: { type: 'boolean' }, filter: { type: 'string' } } }).values;
  } catch (error) {
    console.error(`${String(error)}\nusage: scripts/web conform [--json] [--filter TEXT]`);
    process.exit(2);
  }
}

const { json, filter = '' } = readOptions();
const [site, browser] = [await serveSite(), await launchChromium()];
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(0);
  await page.goto(`${site.url}conform.html`);
  await page.fill('#filter', filter);
  await page.click('#conform');
  const [cases, ended] = [page.locator('#cases li'), page.locator('#stop:disabled')];
  for (let shown = 0; ; shown++) {
    await cases.nth(shown).or(ended).first().waitFor();
    if ((await cases.count()) === shown) break;
    (json ? console.error : console.log)(await cases.nth(shown).textContent());
  }
  const [report, status] = [await page.textContent('#report'), (await page.textContent('#status')) ?? ''];
  if (!report) {
    console.error(`error: ${status}`);
    process.exitCode = status.includes('needs WebGPU') ? 3 : 1;
  } else {
    console.log(json ? report : `\n${status}`);
    process.exitCode = (await page.locator('.failed').count()) > 0 ? 1 : 0;
  }
} finally {
  await browser.close();
  await site.close();
}
