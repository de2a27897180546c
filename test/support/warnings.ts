import { onTestFinished, vi } from 'vitest';

/** Gathers what `console.warn` is given until the test ends. */
export function gatherWarnings(): string[] {
  const warnings: string[] = [];
  const spy = vi.spyOn(console, 'warn').mockImplementation((text) => warnings.push(text));
  onTestFinished(() => spy.mockRestore());
  return warnings;
}

export const transposed = (matrices: ArrayLike<number>) =>
  Array.from(matrices, (_, at) => matrices[at - (at % 16) + (at % 4) * 4 + ((at % 16) >> 2)]);
