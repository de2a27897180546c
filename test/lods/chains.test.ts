import { SphereGeometry } from 'three';
import { expect, test } from 'vitest';
import { autoLods } from 'webgpu-cull/lods';

test('a sphere gets coarser levels', async () => {
  const { attributes, index } = new SphereGeometry(1, 64, 32);
  const chain = await autoLods().simplify({
    positions: attributes.position.array,
    indices: index!.array,
  });
  expect(chain.lods.length).toBeGreaterThan(3);
});
