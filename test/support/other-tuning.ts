import { expect } from 'vitest';

/**
 * Runs `create` while the device claims to be the other kind of adapter, so that a culler or service made
 * there takes the hardware tuning on software, and the reverse. The kernels still run for real.
 */
export async function underOtherTuning<T>(device: GPUDevice, create: () => Promise<T>) {
  const info = device.adapterInfo;
  const own = Object.getOwnPropertyDescriptor(device, 'adapterInfo');
  let asked = false;
  const claimed = new Proxy(
    {},
    {
      get(_, name: keyof GPUAdapterInfo) {
        if (name !== 'isFallbackAdapter') return info[name];
        asked = true;
        return !info.isFallbackAdapter;
      },
    },
  );
  Object.defineProperty(device, 'adapterInfo', { value: claimed, configurable: true });
  try {
    const created = await create();
    expect(asked, 'a tuning was chosen').toBe(true);
    return created;
  } finally {
    // Dawn keeps the property on the device itself, and browsers on its prototype.
    if (own) Object.defineProperty(device, 'adapterInfo', own);
    else Reflect.deleteProperty(device, 'adapterInfo');
  }
}
