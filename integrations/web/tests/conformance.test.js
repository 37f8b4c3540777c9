import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';

import { newPage, root, site } from './support.js';

test('the command prints the report that `motes conform --json` does', async () => {
  const { stdout } = await promisify(execFile)('node', ['tools/conform.js', '--json', '--filter', 'kernel/'], {
    cwd: root,
  });
  const report = JSON.parse(stdout);
  assert.deepEqual(Object.keys(report), ['adapter', 'backend', 'driver', 'tolerance', 'cases']);
  assert.deepEqual([report.backend, report.tolerance], ['webgpu', 1e-4]);
  assert.ok(report.cases.length >= 5);
  for (const row of report.cases) {
    assert.deepEqual(Object.keys(row), [
      'name',
      'passed',
      'particles',
      'max_error',
      'failure',
      'difference',
      'expected_to_fail',
      'seconds',
    ]);
    assert.ok(row.passed && row.particles > 0, row.failure);
  }
});

test('a run can be stopped, and a filter that matches nothing says so', async () => {
  const page = await newPage({ width: 800, height: 600 });
  await page.goto(`${site.url}conform.html`);
  await page.click('#conform');
  await page.locator('#cases li').first().waitFor();
  await page.click('#stop');
  await page.getByText('The run has ended early: it was stopped.').waitFor();
  await page.fill('#filter', 'nothing');
  await page.click('#bench');
  await page.getByText("no workload's title contains `nothing`").waitFor();
});
