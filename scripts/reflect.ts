import { writeFileSync } from 'node:fs';
import { KERNEL_TYPES_PATH, kernelTypes } from './kernel-types.js';

writeFileSync(KERNEL_TYPES_PATH, await kernelTypes());
