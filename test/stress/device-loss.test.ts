import { expect, test } from 'vitest';
import { SLOW } from '../support/slow.js';
import { expectWorksOnNewDevice, loseDevice, startCuller } from './sessions.js';

// Each new device compiles every shader again, so the other stages are left to `npm run stress`.
test('a culler that loses its device with a read in flight works on a new one', SLOW, async () => {
  expect(await loseDevice(startCuller, 'mapAsync', 0)).toBe(true);
  await expectWorksOnNewDevice(startCuller);
});
