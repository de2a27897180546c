import { expect, test } from 'vitest';
import type { Culler, View } from 'webgpu-cull';
import { camera } from '../support/cameras.js';
import { facing, idsByDraw, mesh, sequence } from '../support/culler-scenes.js';
import { depthTextureOf } from '../support/depth-textures.js';
import { testDevice } from '../support/device.js';
import { cullAgainst, testCuller } from '../support/occlusion-frames.js';
import { storedDepth } from '../support/occlusion-reference.js';
import { placement } from '../support/scenes.js';

// Large enough that the meshes share their room.
const CAPACITY = 40_000;
const HALF = 15_000;
const viewport = { width: 16, height: 16 };
const FROM = camera({ viewport });
const behind = (count: number) =>
  new Float32Array(16 * count).map((_, at) => placement(0, 0, -10)[at % 16]);
const zeros = (count: number) => new Uint32Array(count);
const summary = (lists: number[][]) =>
  lists.map((ids) => `${ids.length} from ${ids[0]} to ${ids.at(-1)}`);

const EDITS: Record<string, (culler: Culler) => void> = {
  'adds instances': (culler) =>
    culler.updateInstances({ ids: sequence(10_000, 2 * HALF), matrices: behind(10_000) }),
  "takes another mesh's room": (culler) =>
    culler.updateInstances({ ids: sequence(14_000, HALF), meshIds: zeros(14_000) }),
  'replaces all instances': (culler) => culler.setInstances({ matrices: behind(CAPACITY) }),
};

test.each(Object.keys(EDITS))(
  'late draws outlast an edit between the phases that %s',
  async (edit) => {
    const device = await testDevice();
    const culler = await testCuller(device, CAPACITY, [mesh(), mesh()]);
    const meshIds = sequence(2 * HALF).map((id) => Math.floor(id / HALF));
    culler.setInstances({ matrices: behind(2 * HALF), meshIds });
    const view = culler.createView({ occlusion: true });
    const [wall, open] = [3, 90].map((distance) =>
      depthTextureOf(device, {
        ...viewport,
        samples: [new Float32Array(256).fill(storedDepth(FROM, distance))],
      }),
    );
    // A caller may hold the array for good.
    const draws = view.lateDraws;
    const late = () => idsByDraw(device, { draws } as View);
    await cullAgainst(device, culler, view, FROM, wall);

    const version = view.drawsVersion;
    const encoder = device.createCommandEncoder();
    culler.cull(encoder, [facing(view, FROM)]);
    EDITS[edit](culler);
    const edited = view.drawsVersion;
    expect(edited).toBeGreaterThan(version);
    culler.cullLate(encoder, [{ view, depthTexture: open }]);
    device.queue.submit([encoder.finish()]);
    expect(summary(await late())).toEqual(summary([sequence(HALF), sequence(HALF, HALF)]));
    expect(await view.readStats()).toMatchObject({ late: 2 * HALF, overflow: 0 });

    // The late draws move now. They are empty, in case a bundle still has the old ranges.
    expect(await cullAgainst(device, culler, view, FROM, open)).toHaveLength(culler.count);
    expect(view.drawsVersion).toBeGreaterThan(edited);
    expect(await late()).toEqual([[], []]);

    await cullAgainst(device, culler, view, FROM, wall);
    await cullAgainst(device, culler, view, FROM, open);
    expect(
      (await late())
        .flat()
        .sort((a, b) => a - b)
        .join(),
    ).toBe(sequence(culler.count).join());
  },
);
