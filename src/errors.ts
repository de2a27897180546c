/** Why a call threw or a promise rejected. */
export type CullErrorCode =
  | 'invalid-argument'
  | 'limit-exceeded'
  | 'destroyed'
  | 'aborted'
  | 'superseded'
  | 'device-lost'
  | 'out-of-memory'
  | 'gpu-error'
  | 'unsupported';

/** Every error of this package. Branch on `code`; the message is for people. */
export class CullError extends Error {
  /** The cause, which stays the same when the wording of the message changes. */
  readonly code: CullErrorCode;

  /** Its `name` is `'AbortError'` for the code `'aborted'`, and `'CullError'` for the rest. */
  constructor(code: CullErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    // Code that cancels with a signal conventionally tests for this name.
    this.name = code === 'aborted' ? 'AbortError' : 'CullError';
    this.code = code;
  }
}
