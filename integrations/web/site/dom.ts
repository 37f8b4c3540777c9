/** The page's element that matches `selector`, which must be of this class. */
export function element<T extends Element>(selector: string, type: new () => T): T {
  const found = document.querySelector(selector);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${selector}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
