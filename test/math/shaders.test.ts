import { expect, test } from 'vitest';
import { link, type WgslModule } from '../../src/gpu/wgsl-module.js';
import { testDevice } from '../support/device.js';

const modules = Object.values(
  import.meta.glob<WgslModule>('../../shaders/math/*.wgsl', { eager: true, import: 'default' }),
);

async function compilerMessages(code: string) {
  const device = await testDevice();
  const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
  return messages.map(({ message }) => message);
}

test.each(modules)('$name compiles with only its own includes', async (module) => {
  expect(await compilerMessages(link(module))).toEqual([]);
});

test('all modules compile together', async () => {
  expect(modules.length).toBeGreaterThan(0);
  expect(await compilerMessages(link(...modules))).toEqual([]);
});
