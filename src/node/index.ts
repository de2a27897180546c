export { requestDevice, type RequestDeviceOptions } from './request-device.js';
