// The page that tests a GPU. `tools/conform.js` presses its button too.

import { element, messageOf } from './dom.js';
import { Suites } from './suites.js';
import type { Row } from './suites.js';

const button = (id: string): HTMLButtonElement => element(`#${id}`, HTMLButtonElement);
const [filter, progress] = [element('#filter', HTMLInputElement), element('progress', HTMLProgressElement)];
const [status, cases, report] = [
  element('#status', HTMLElement),
  element('#cases', HTMLElement),
  element('#report', HTMLElement),
];

function setRunning(isRunning: boolean): void {
  button('conform').disabled = button('bench').disabled = isRunning;
  button('stop').disabled = !isRunning;
  button('copy').disabled = isRunning || !report.textContent;
}

async function run(work: (suites: Suites) => Promise<void>): Promise<void> {
  const stopper = new AbortController();
  const suites = new Suites(stopper.signal);
  button('stop').onclick = () => stopper.abort(new Error('it was stopped'));
  [cases.textContent, report.textContent, status.textContent] = ['', '', 'Running…'];
  progress.removeAttribute('value');
  setRunning(true);
  try {
    await work(suites);
    progress.value = progress.max;
  } catch (error) {
    status.textContent = `The run has ended early: ${messageOf(error)}.`;
    progress.value = 0;
  }
  suites.close();
  setRunning(false);
}

function showCase([name, { particles, max_error: error, failure }, seconds]: Row, total: number): void {
  const item = cases.appendChild(document.createElement('li'));
  const figures = `${particles} particles, largest error ${error?.toExponential(1)}, ${seconds.toFixed(1)} s`;
  item.textContent = failure === null ? `ok ${name}: ${figures}` : `FAILED ${name}: ${failure}`;
  item.classList.toggle('failed', failure !== null);
  const [done, failed] = [cases.children.length, cases.querySelectorAll('.failed').length];
  [progress.max, progress.value] = [total, done];
  status.textContent = `${done - failed} passed, ${failed} failed${done < total ? `, ${total - done} to go` : ''}`;
}

button('conform').onclick = () =>
  run(async (suites) => {
    report.textContent = await suites.conform(filter.value, showCase);
  });

button('bench').onclick = () =>
  run(async (suites) => {
    await suites.bench(filter.value, (line) => report.append(`${line}\n`));
    status.textContent = 'The benchmarks have ended.';
  });

button('copy').onclick = () =>
  navigator.clipboard.writeText(report.textContent ?? '').catch(() => getSelection()?.selectAllChildren(report));
