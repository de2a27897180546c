import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { KERNEL_TYPES_PATH, kernelTypes } from '../../scripts/kernel-types.js';

const lines = (text: string) => text.split(/\r?\n/);

test('the types of the kernels are up to date: if not, `npm run reflect`', async () => {
  expect(lines(readFileSync(KERNEL_TYPES_PATH, 'utf8'))).toEqual(lines(await kernelTypes()));
});
