export * from './mat4-algebra.js';
export * from './mat4-camera.js';
