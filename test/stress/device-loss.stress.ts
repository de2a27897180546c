import { describe, expect, test } from 'vitest';
import { expectWorksOnNewDevice, loseDevice, SESSIONS, STAGES } from './sessions.js';

describe.each(SESSIONS)('the %s', (_, start) => {
  test.each(STAGES)('settles everything when the device is lost after %s', async (stage) => {
    // Buffers made in one task all lead to the same moment of loss.
    const step = stage === 'createBuffer' ? 6 : 1;
    let nth = 0;
    while (await loseDevice(start, stage, nth)) nth += step;
    expect(nth).toBeGreaterThan(0);
  });

  test('then works on a new device', () => expectWorksOnNewDevice(start));
});
