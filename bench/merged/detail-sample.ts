// What one way draws of a scene, against three.js's own picture. It works in Node and in a browser.

import { renderPixels } from '../../test/support/three.js';
import { watchTriangles, wrongShare } from '../../test/support/triangles.js';
import { openSide, type Way, type World } from '../three/side.js';

export const DETAIL_SIZE = 1024;
/** The first shows whether a shadow map is shared, and the add-on sizes its buffers by the first few. */
const FRAMES = 4;

export interface DetailSample {
  readonly name: string;
  readonly triangles: number;
  readonly wrongShare: number;
  readonly readyMilliseconds: number;
}

/** The first way is three.js alone. Each gets a scene that has been built already, so that only its own work is timed. */
export async function sampleDetail(
  device: GPUDevice,
  ways: readonly Way[],
): Promise<DetailSample[]> {
  const count = watchTriangles(device);
  const samples: DetailSample[] = [];
  let expected: Uint8Array | undefined;
  for (const way of ways) {
    const world: World = way.build();
    const start = performance.now();
    const side = await openSide(device, { ...way, build: () => world });
    const readyMilliseconds = performance.now() - start;
    side.image.setSize(DETAIL_SIZE, DETAIL_SIZE);
    let pixels: Uint8Array = new Uint8Array();
    const draw = async (): Promise<void> => {
      pixels = await renderPixels(side.renderer, side.image, () => side.render());
    };
    for (let frame = 1; frame < FRAMES; frame++) await draw();
    const triangles = await count(draw);
    await way.check?.(side);
    expected ??= pixels;
    const wrong = wrongShare(pixels, expected, DETAIL_SIZE);
    samples.push({ name: way.name, triangles, wrongShare: wrong, readyMilliseconds });
    await side.dispose();
  }
  return samples;
}
