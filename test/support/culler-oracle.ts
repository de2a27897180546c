// What a culler may do with each instance, by brute force in f64. It imports only types from src.
import type { InstanceUpdate, Mesh, ViewFilters } from 'webgpu-cull';
import { planesOf, projectionOf, type TestCamera } from './cameras.js';
import { modelBoxes, transformModel, type ModelBox } from './oracle.js';

/** A set of outcomes is a mask: bits 0 to 7 are LODs, and these are the reasons to reject. */
export const REASONS = {
  frustum: 1 << 8,
  layers: 1 << 9,
  distance: 1 << 10,
  size: 1 << 11,
  occlusion: 1 << 12,
};
export const ANY_LOD = 255;
/** A set of remembered LODs has this bit for "none", above the one for "past the last LOD". */
const NO_HISTORY = 1 << 9;

export interface ModelInstance {
  readonly mesh: number;
  readonly layers: number;
  readonly matrix: readonly number[];
  readonly bounds?: readonly number[];
  readonly box: ModelBox;
}

/** The instances that a culler should hold. */
export class SceneModel {
  readonly instances = new Map<number, ModelInstance>();
  /** By id, with holes. */
  readonly meshes: Mesh[];

  constructor(meshes: readonly Mesh[]) {
    this.meshes = [...meshes];
  }

  update({ ids, matrices, meshIds, layers, bounds: given }: InstanceUpdate): void {
    for (let i = 0; i < ids.length; i++) {
      const old = this.instances.get(ids[i]);
      const mesh = meshIds?.[i] ?? old?.mesh ?? 0;
      const matrix = matrices ? [] : (old!.matrix as number[]);
      if (matrices) for (let at = 0; at < 16; at++) matrix.push(matrices[16 * i + at]);
      const kept = given === null ? undefined : old?.bounds;
      const bounds = given ? [0, 1, 2, 3, 4, 5].map((at) => given[6 * i + at]) : kept;
      const { min, max } = this.meshes[mesh].bounds;
      const local = modelBoxes(bounds ?? [min.x, min.y, min.z, max.x, max.y, max.z]);
      const [box] = transformModel(local, matrix);
      this.instances.set(ids[i], {
        mesh,
        layers: layers?.[i] ?? old?.layers ?? 1,
        matrix,
        bounds,
        box,
      });
    }
  }

  putMesh(id: number, mesh: Mesh): void {
    this.meshes[id] = mesh;
    this.update({ ids: [...this.instances].flatMap(([own, one]) => (one.mesh === id ? own : [])) });
  }
}

export interface Question extends ViewFilters {
  readonly camera: TestCamera;
  readonly lodCamera: TestCamera;
  readonly ignoreNearPlane?: boolean;
  /** The view depth of a wall that fills the screen, for a view with occlusion. */
  readonly wall?: number;
  readonly hysteresis: number;
  /** The LODs that each id may remember. It is brought up to date. */
  readonly history: Map<number, number>;
  /** Whether the margin follows the distance from the camera. */
  readonly precise: boolean;
}

/** Measures boxes from a camera: the least and the most that rounding may make of each number. */
function surveyor(camera: TestCamera, precise: boolean) {
  const { eye, orthographic } = camera;
  const pixels = projectionOf(camera)[5] * camera.viewport.height;
  const center = [0, 0, 0];
  const extents = [0, 0, 0];
  const slack = [0, 0, 0];
  const result = { center, extents, slack, nearest: 0, farthest: 0, smallest: 0, largest: 0 };
  return (box: ModelBox) => {
    let gapSq = 0;
    let radiusSq = 0;
    let error = 0;
    for (let axis = 0; axis < 3; axis++) {
      center[axis] = (box.min[axis] + box.max[axis]) / 2 - eye[axis];
      extents[axis] = (box.max[axis] - box.min[axis]) / 2;
      const reach = Math.abs(center[axis]) + extents[axis];
      slack[axis] = precise ? 0.002 + reach * 2 ** -16 : box.slack[axis];
      gapSq += Math.max(Math.abs(center[axis]) - extents[axis], 0) ** 2;
      radiusSq += extents[axis] ** 2;
      error += slack[axis] + reach * 2 ** -20;
    }
    result.nearest = Math.max(Math.sqrt(gapSq) - error, 0);
    result.farthest = Math.sqrt(gapSq) + error;
    const radius = Math.sqrt(radiusSq);
    result.smallest = (Math.max(radius - error, 0) * pixels) / (orthographic ? 1 : result.farthest);
    result.largest = ((radius + error) * pixels) / (orthographic ? 1 : result.nearest);
    return result;
  };
}

/** The first LOD whose threshold, times `scale`, admits the instance; or the count of LODs. */
function lodAt({ lods }: Mesh, distance: number, size: number, scale: number): number {
  let lod = 0;
  for (; lod < lods.length; lod++) {
    const { maxDistance = Infinity, minPixels = 0 } = lods[lod];
    if (distance <= maxDistance * (1 + scale) && size >= minPixels * (1 - scale)) break;
  }
  return lod;
}

const span = (first: number, last: number) => (2 << last) - (1 << first);

type Survey = ReturnType<ReturnType<typeof surveyor>>;

function possibleLods(mesh: Mesh, seen: Survey, hysteresis: number, remembered: number): number {
  const finest = (scale: number) => lodAt(mesh, seen.nearest, seen.largest, scale);
  const coarsest = (scale: number) => lodAt(mesh, seen.farthest, seen.smallest, scale);
  let lods = remembered & NO_HISTORY ? span(finest(0), coarsest(0)) : 0;
  for (let old = 0; hysteresis > 0 && old <= 8; old++) {
    if (!(remembered & (1 << old))) continue;
    const held = (at: typeof finest) => Math.min(Math.max(old, at(hysteresis)), at(-hysteresis));
    lods |= span(held(finest), held(coarsest));
  }
  return lods;
}

/** The outcomes that are right for each id. More than one means that rounding may decide. */
export function allowedOutcomes(scene: SceneModel, question: Question): Map<number, number> {
  const { layers = -1, maxDistance = Infinity, minPixels = 0, hysteresis, history } = question;
  const planes = planesOf(question.camera).slice(question.ignoreNearPlane ? 1 : 0);
  const survey = surveyor(question.camera, question.precise);
  const surveyForLod = surveyor(question.lodCamera, question.precise);

  function frustumOutcome({ center, extents, slack }: Survey) {
    let outcome = 'in';
    for (const { normal, reach } of planes) {
      let lead = reach;
      let margin = 0;
      for (let axis = 0; axis < 3; axis++) {
        lead += normal[axis] * center[axis] + Math.abs(normal[axis]) * extents[axis];
        margin += Math.abs(normal[axis]) * slack[axis];
      }
      if (lead < -margin) return 'out';
      if (lead < 0) outcome = 'either';
    }
    return outcome;
  }

  function mayBeHidden({ center, extents }: Survey) {
    const backward = question.camera.axes.slice(6);
    const nearest = backward.reduce(
      (sum, part, axis) => sum - part * center[axis] - Math.abs(part) * extents[axis],
      0,
    );
    return nearest > (question.wall ?? Infinity);
  }

  function outcomesOf(id: number, instance: ModelInstance): number {
    const inLayers = (instance.layers & layers) !== 0;
    const remembered = history.get(id) ?? NO_HISTORY;
    // An instance that is passed over may forget its LOD.
    if (hysteresis > 0) history.set(id, remembered | NO_HISTORY);
    if (instance.box.kind === 'empty') return REASONS.frustum;
    if (instance.box.kind === 'invalid') {
      history.set(id, span(0, 9));
      return inLayers ? 1 : REASONS.layers;
    }
    const seen = survey(instance.box);
    const place = frustumOutcome(seen);
    if (place === 'out') return REASONS.frustum;
    let outcomes = place === 'either' ? REASONS.frustum : 0;
    if (!inLayers) return outcomes | REASONS.layers;

    const mesh = scene.meshes[instance.mesh];
    const lods = possibleLods(mesh, surveyForLod(instance.box), hysteresis, remembered);
    if (hysteresis > 0) history.set(id, place === 'in' ? lods : lods | remembered | NO_HISTORY);
    if (seen.farthest > maxDistance) outcomes |= REASONS.distance;
    if (seen.nearest > maxDistance) return outcomes;
    const pastLast = 1 << mesh.lods.length;
    const bySize = mesh.lods[0].minPixels !== undefined;
    if (lods & pastLast) outcomes |= bySize ? REASONS.size : REASONS.distance;
    if (lods === pastLast) return outcomes;
    if (mayBeHidden(seen)) outcomes |= REASONS.occlusion;
    if (seen.smallest < minPixels) outcomes |= REASONS.size;
    return seen.largest < minPixels ? outcomes : outcomes | (lods & ~pastLast);
  }

  const allowed = new Map<number, number>();
  for (const [id, instance] of scene.instances) allowed.set(id, outcomesOf(id, instance));
  return allowed;
}
