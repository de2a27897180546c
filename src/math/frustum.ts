export * from './frustum-camera.js';
export * from './frustum-planes.js';
export * from './frustum-queries.js';
