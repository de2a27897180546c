import { onTestFinished, vi } from 'vitest';

export const SAFARI =
  'Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/26.0 Safari/605.1.15';

/** Gives `navigator` these fields until the test ends. The device stays what it is. */
export function poseAs(userAgent: string, more: object = {}): void {
  vi.stubGlobal('navigator', { gpu: globalThis.navigator?.gpu, userAgent, ...more });
  onTestFinished(() => void vi.unstubAllGlobals());
}
