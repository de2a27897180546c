// What the benchmark's worker tells the page.

export const MEASURES = ['cpu', 'gpu'] as const;
export type Measure = (typeof MEASURES)[number];

/** One method's milliseconds for a frame. */
export interface Row extends Readonly<Record<Measure, number>> {
  readonly name: string;
}

/** One comparison of the methods. */
export interface Result {
  readonly title: string;
  readonly detail: string;
  /** How many frames were timed. */
  readonly frames: Readonly<Record<Measure, number>>;
  /** The usual kernel is first, and the culler last. */
  readonly rows: readonly Row[];
}

export type Update =
  | { readonly kind: 'progress'; readonly title: string; readonly share: number }
  | { readonly kind: 'result'; readonly result: Result };

export type Message =
  Update | { readonly kind: 'done' } | { readonly kind: 'failed'; readonly reason: string };
