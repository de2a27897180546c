// Vitest runs this before each test file.

import { afterAll, afterEach } from 'vitest';
import { checkDevices, restoreDevices } from './device.js';
import './gentle-polling.js';
import './lazy-pipelines.js';

afterEach(checkDevices);
afterAll(() => checkDevices().finally(restoreDevices));
