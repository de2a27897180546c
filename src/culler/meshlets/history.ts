// The sizes of meshlets/history.wgsl.

const LEAST_KEPT_WORDS = 2 ** 14;
/** The same number as in meshlets/layout.wgsl. */
const MAX_WORDS = 2 ** 22;

/** How many words of 32 meshlets have their masks kept. Later ones are tested twice, and drawn late. */
export function keptWordsFor(maxVisible: number): number {
  return Math.min(Math.max(maxVisible, LEAST_KEPT_WORDS), MAX_WORDS);
}

export function historyBytes(maxVisible: number, capacity: number): number {
  return (2 * keptWordsFor(maxVisible) + 3 * capacity) * 4;
}
