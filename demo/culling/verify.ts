import { aabb, frustum } from 'webgpu-cull';
import type { Camera } from '../camera.js';
import type { Scene } from '../scene/scene.js';

export interface Verdict {
  readonly passed: boolean;
  readonly summary: string;
}

/** How a frame differs from the reference. */
export interface Comparison {
  /** How many instances the reference finds in the frustum. */
  readonly expected: number;
  /** Those of them that were not drawn. */
  readonly missing: ReadonlySet<number>;
  /** How many were drawn though they are outside by more than the safety margin. */
  readonly extra: number;
}

/** Tests every instance in f64 with the library's math, yielding its progress. */
export function* compareWithReference(
  scene: Scene,
  camera: Camera,
  drawnIds: readonly Uint32Array[],
): Generator<number, Comparison> {
  const isDrawn = new Uint8Array(scene.count);
  for (const ids of drawnIds) for (const id of ids) isDrawn[id] = 1;
  const widened = frustum.expand(camera.frustum, 0.05 + scene.radius * 2 ** -15);
  const missing = new Set<number>();
  let expected = 0;
  let extra = 0;
  for (let id = 0; id < scene.count; id++) {
    const { bounds } = scene.geometry.meshes[scene.meshIds[id]];
    const box = aabb.transform(bounds, scene.matrices.subarray(id * 16, id * 16 + 16));
    if (frustum.intersectsAabb(camera.frustum, box)) {
      expected++;
      if (!isDrawn[id]) missing.add(id);
    } else if (isDrawn[id] && !frustum.intersectsAabb(widened, box)) {
      extra++;
    }
    if (id % 1024 === 0) yield id / scene.count;
  }
  return { expected, missing, extra };
}

/** `areMissingHidden` says that drawing the missing instances would change no sample. */
export function judge(
  { expected, missing, extra }: Comparison,
  isCulled: boolean,
  areMissingHidden: boolean,
): Verdict {
  const number = (value: number): string => value.toLocaleString('en');
  const found = `in the frame checked, the CPU finds ${number(expected)} in the frustum`;
  if (missing.size > 0 && !areMissingHidden) {
    return {
      passed: false,
      summary: `${found}. ${number(missing.size)} were not drawn, and are not all hidden.`,
    };
  }
  if (isCulled && extra > 0)
    return { passed: false, summary: `${number(extra)} were drawn outside the frustum.` };
  const fate =
    missing.size > 0
      ? `The ${number(missing.size)} not drawn would change no pixel.`
      : 'All were drawn.';
  return { passed: true, summary: `${found}. ${fate}` };
}
