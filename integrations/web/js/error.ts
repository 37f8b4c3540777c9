/** What every method throws. Its message is that of the Rust API, and for a bad file has the line and an excerpt. */
export class MotesError extends Error {
  override readonly name = 'MotesError';
}
