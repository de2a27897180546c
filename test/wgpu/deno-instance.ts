/** Stands in for src/node/dawn.ts. */
export const dawnInstance = () => Promise.resolve(navigator.gpu);
