export * from './frustum-camera.js';
export * from './frustum-corners.js';
export * from './frustum-exact.js';
export * from './frustum-planes.js';
export * from './frustum-queries.js';
