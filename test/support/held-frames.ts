/**
 * An init script for the demo. A running page then draws only within `drawFrames(count)`, which resolves when the
 * frames' counts are back. On a software adapter, frames that nobody looks at would take most of a test's time.
 */
export function holdFrames() {
  let lastFrame = 0;
  let reads = 0;
  let isLost = false;
  const frame = () => Number(document.body.dataset.frame);
  async function until(isSo: () => boolean) {
    while (!isSo()) await new Promise((resolve) => setTimeout(resolve, 4));
  }

  const stock = requestAnimationFrame;
  globalThis.requestAnimationFrame = (callback) => {
    // The frame loop waits on a promise. The panel's and three.js's own callbacks pass.
    if (!String(callback).includes('[native code]')) return stock(callback);
    const mayDraw = () =>
      isLost || document.body.dataset.state !== 'running' || frame() < lastFrame;
    void until(mayDraw).then(() => {
      isLost = false;
      stock(callback);
    });
    return 0;
  };

  // oxlint-disable-next-line typescript/unbound-method
  const { destroy } = GPUDevice.prototype;
  // oxlint-disable-next-line typescript/unbound-method
  const { mapAsync } = GPUBuffer.prototype;
  GPUDevice.prototype.destroy = function () {
    void this.lost.then(() => (isLost = true));
    return destroy.call(this);
  };
  GPUBuffer.prototype.mapAsync = function (...args) {
    reads++;
    return mapAsync.apply(this, args).finally(() => reads--);
  };

  globalThis.drawFrames = async (count: number) => {
    lastFrame = frame() + count;
    await until(() => frame() >= lastFrame && reads === 0);
  };
}
