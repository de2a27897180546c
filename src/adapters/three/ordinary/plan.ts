// Decides which candidates are worth merging, and which of their shapes are copied for each mesh.

import type { Material } from 'three/webgpu';
import type { Refusal } from '../../core/refusals.js';
import { indexWordsOf } from '../../merge/geometry-pool.js';
import { indexFormatOf, PIECE_INDICES, type VertexSelection } from '../../merge/shape.js';
import type { Steps } from '../../../slices.js';
import type { VertexLayout } from '../../merge/vertex-layout.js';
import { geometryRefusal, LEFT } from './fitness.js';
import type { PooledShape } from './geometry-record.js';
import type { Surveyed } from './member.js';
import type { Demand } from './part-lods.js';
import type { Candidate } from './survey.js';

/** With fewer meshes, three.js draws them in about the time that a cull takes. */
const LEAST_MESHES = 64;
/** A batch costs more than one draw does, and often only one of its meshes is in view. */
const LEAST_PARTS = 4;
/** Meshes of smaller batches are merged too while they are this share of all, as they then cost little. */
const RARE_SHARE = 1 / 8;
/** Further copies of repeated shapes may take this share of what the first copies do. The heaviest are instanced. */
const COPIES_SHARE = 1 / 5;
const FREE_COPY_BYTES = 2 ** 16;

export interface PlanHost {
  readonly selection: VertexSelection;
  readonly memberCount: number;
  /** Materials with the same one share a batch. */
  lookKeyOf(material: Material): string;
  /** How many parts such a batch has now. */
  partCountOf(batchKey: string): number;
  isForced(candidate: Candidate): boolean;
  leave(candidate: Candidate, refusal: Refusal): void;
}

export interface ShapePlan {
  readonly id: number;
  readonly layout: VertexLayout;
  readonly vertexCount: number;
  readonly indexWords: number;
  readonly format: string;
  uses: number;
  isInstanced: boolean;
}

export interface Plan {
  readonly chosen: readonly Chosen[];
  readonly shapes: ReadonlyMap<PooledShape, ShapePlan>;
  readonly demand: Demand;
}

export interface Chosen {
  readonly candidate: Candidate;
  /** One for each part. */
  readonly demands: readonly Demand[];
}

const layoutIds = new Map<VertexLayout, number>();

/** All but the look that two parts need in common to share a batch. */
export function stateKeyOf({
  object,
  geometry,
  receiveShadow,
  renderOrder,
  surroundings,
}: Surveyed): string {
  const layout = geometry.layout!;
  if (!layoutIds.has(layout)) layoutIds.set(layout, layoutIds.size);
  const { groupOrder, clippingGroup, isBundled } = surroundings;
  const flags = Number(object.isMesh === true) + 2 * Number(receiveShadow) + 4 * Number(isBundled);
  return `${layoutIds.get(layout)} ${flags} ${renderOrder} ${groupOrder} ${clippingGroup?.id}`;
}

export const batchKeyOf = (lookKey: string, stateKey: string, isMirrored = false): string =>
  `${lookKey} ${stateKey}${isMirrored ? ' mirrored' : ''}`;

export const piecesOf = ({ count }: PooledShape): number => Math.ceil(count / PIECE_INDICES);

/** The parts that would share a batch. */
interface Tally {
  parts: number;
  readonly demands: Map<number | string, Demand>;
}

interface Tallied {
  readonly candidate: Candidate;
  readonly tallies: readonly Tally[];
}

function* tally(candidates: readonly Candidate[], host: PlanHost): Steps<Tallied[]> {
  const lookKeys = new Map<Material, string>();
  const byBatch = new Map<string, Tally>();
  const tallied: Tallied[] = [];
  for (const candidate of candidates) {
    const stateKey = stateKeyOf(candidate);
    const tallies = candidate.parts.map(({ material }) => {
      if (!lookKeys.has(material)) lookKeys.set(material, host.lookKeyOf(material));
      const key = batchKeyOf(lookKeys.get(material)!, stateKey);
      const own = byBatch.get(key) ?? { parts: host.partCountOf(key), demands: new Map() };
      byBatch.set(key, own);
      own.parts++;
      return own;
    });
    tallied.push({ candidate, tallies });
    yield;
  }
  return tallied;
}

function choose(tallied: readonly Tallied[], host: PlanHost): Tallied[] {
  const isRare = ({ tallies }: Tallied): boolean =>
    tallies.reduce((sum, { parts }) => sum + LEAST_PARTS / parts, 0) > tallies.length;
  const rareCount = tallied.filter(isRare).length;
  const takesRare = rareCount <= RARE_SHARE * tallied.length;
  const isSmall = host.memberCount + tallied.length - (takesRare ? 0 : rareCount) < LEAST_MESHES;
  const isSmallWithRare = host.memberCount + tallied.length < LEAST_MESHES;
  return tallied.filter((one) => {
    const isTooRare = !takesRare && !isSmallWithRare && isRare(one);
    if ((!isSmall && !isTooRare) || host.isForced(one.candidate)) return true;
    host.leave(one.candidate, isTooRare ? LEFT.rare : LEFT.smallScene);
    return false;
  });
}

/** Says why not, if its shapes cannot be read. */
function* planShapes(
  { geometry, parts }: Candidate,
  shapes: Map<PooledShape, ShapePlan>,
  { selection }: PlanHost,
): Steps<Refusal | undefined> {
  for (const { shape } of parts) {
    if (shapes.has(shape)) continue;
    if (parts.length > 1) yield;
    // Frames have passed since the survey.
    if (geometryRefusal(geometry.geometry) ?? !geometry.isUnedited) return LEFT.waiting;
    const own = shape.of(geometry.source());
    if (!(yield* selection.select(own))) return LEFT.broken;
    const format = indexFormatOf(own, selection.count);
    shapes.set(shape, {
      id: shapes.size,
      layout: own.source.layout,
      vertexCount: selection.count,
      indexWords: indexWordsOf(format, shape.count),
      format,
      uses: 0,
      isInstanced: shape.shared !== undefined,
    });
  }
  for (const { shape } of parts) shapes.get(shape)!.uses++;
  return undefined;
}

/** A copy also takes its indices' room in each view. */
const bytesOf = ({ count }: PooledShape, { vertexCount, layout, indexWords }: ShapePlan): number =>
  vertexCount * layout.stride + 4 * (indexWords + count);

function instanceTheHeaviest(shapes: ReadonlyMap<PooledShape, ShapePlan>): void {
  let budget = FREE_COPY_BYTES;
  const repeated: { plan: ShapePlan; extra: number }[] = [];
  for (const [shape, plan] of shapes) {
    if (plan.isInstanced) continue;
    const isNew = shape.copies === 0;
    const extra = (plan.uses - Number(isNew)) * bytesOf(shape, plan);
    if (isNew) budget += COPIES_SHARE * bytesOf(shape, plan);
    if (extra > 0) repeated.push({ plan, extra });
  }
  for (const { plan, extra } of repeated.sort((a, b) => a.extra - b.extra)) {
    budget -= extra;
    plan.isInstanced = budget < 0;
  }
}

export function* makePlan(candidates: readonly Candidate[], host: PlanHost): Steps<Plan> {
  const shapes = new Map<PooledShape, ShapePlan>();
  const readable: Tallied[] = [];
  for (const one of choose(yield* tally(candidates, host), host)) {
    yield;
    const refusal = yield* planShapes(one.candidate, shapes, host);
    if (refusal) host.leave(one.candidate, refusal);
    else readable.push(one);
  }
  instanceTheHeaviest(shapes);
  const demand = { ids: 0 };
  const chosen: Chosen[] = [];
  for (const { candidate, tallies } of readable) {
    yield;
    const { object, parts } = candidate;
    const isMirrored = object.isMesh === true && object.matrixWorld.determinant() < 0;
    const demands = parts.map(({ shape }, index) => {
      const { id, format, isInstanced } = shapes.get(shape)!;
      const key = isInstanced ? 2 * id + Number(isMirrored) : format;
      const own = tallies[index].demands.get(key) ?? { ids: 0 };
      const ids = isInstanced ? 1 : piecesOf(shape);
      tallies[index].demands.set(key, own);
      own.ids += ids;
      demand.ids += ids;
      return own;
    });
    chosen.push({ candidate, demands });
  }
  return { chosen, shapes, demand };
}
