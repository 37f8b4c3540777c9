import { element, messageOf } from '../dom.js';

export const canvas = element('canvas', HTMLCanvasElement);

export function showError(error: unknown): void {
  element('p', HTMLElement).textContent = messageOf(error);
}

addEventListener('error', ({ error }) => showError(error));
