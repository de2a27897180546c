// While Dawn waits for the GPU, it polls through `setImmediate` as fast as it can. With a worker on every core,
// that starves a software adapter's threads, and tests take several times as long.

const PAUSE_MILLISECONDS = 0.2;

const { setImmediate: stock } = globalThis;
const neverSet = new Int32Array(new SharedArrayBuffer(4));

function gently(callback, ...args) {
  if (!String(callback).includes('[native code]')) return stock(callback, ...args);
  return stock(() => {
    Atomics.wait(neverSet, 0, 0, PAUSE_MILLISECONDS);
    callback(...args);
  });
}

globalThis.setImmediate = Object.assign(gently, stock);
