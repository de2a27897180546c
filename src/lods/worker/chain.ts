import type { Aabb } from '../../math/types.js';
import type { PackedChain, PackedGeometry } from '../messages.js';
import { boundsOf } from './bounds.js';
import { chooseLevels, type Sized } from './choose.js';
import { Part, type Simplifier } from './part.js';
import { concat, lookUp } from './triangles.js';
import { weld } from './weld.js';

/** Limits of error, in diameters. A level with the first serves on any screen, and one with the last at a few pixels. */
const FIRST_LIMIT = 1 / 4096;
const LAST_LIMIT = 1 / 4;
/** meshoptimizer weighs no more. Seams of the others still hold. */
const MAX_CHANNELS = 32;
/** A change of 1 over a triangle counts as moving it by this many times its size. */
const NORMAL_WEIGHT = 0.2;
const ATTRIBUTE_WEIGHT = 1;
/** For attributes of two numbers. A small slip of a texture is a large change of colour. */
const UV_WEIGHT = 8;

interface Level extends Sized {
  /** One for each part. */
  readonly lists: readonly Uint32Array[];
}

function weightsOf({ hasNormals, attributeSizes }: PackedGeometry): number[] {
  const normals = Array<number>(hasNormals ? 3 : 0).fill(NORMAL_WEIGHT);
  const attributes = attributeSizes.flatMap((size) =>
    Array<number>(size).fill(size === 2 ? UV_WEIGHT : ATTRIBUTE_WEIGHT),
  );
  return [...normals, ...attributes].slice(0, MAX_CHANNELS);
}

function coarserLevels(
  simplifier: Simplifier,
  geometry: PackedGeometry,
  bounds: Aabb,
  diameter: number,
): Level[] {
  const weights = weightsOf(geometry);
  const welded = weld(geometry, bounds, diameter);
  const parts = welded.map((part) => new Part(simplifier, part, weights));
  const levels: Level[] = [];
  // Few triangles have no fine detail to lose.
  let limit = Math.max(1 / (16 * Math.sqrt(geometry.indices.length / 3)), FIRST_LIMIT);
  while (limit <= LAST_LIMIT) {
    const results = parts.map((part) => part.coarsen(limit));
    const lists = results.map(({ indices }, at) => lookUp(indices, welded[at].sources));
    const indexCount = lists.reduce((sum, list) => sum + list.length, 0);
    const error = results.reduce((most, result) => Math.max(most, result.error), 0);
    const before = levels.at(-1)?.indexCount ?? geometry.indices.length;
    levels.push({ lists, indexCount, error });
    // While a fine limit saves little, twice that will not save much either.
    const isTooFine = limit < 1 / 128 && indexCount > 0.7 * before;
    limit *= isTooFine ? 4 : 2;
  }
  return levels;
}

export function buildChain(simplifier: Simplifier, geometry: PackedGeometry): PackedChain {
  const { indices, partCounts } = geometry;
  const { bounds, isWhole } = boundsOf(geometry);
  const { min, max } = bounds;
  const diameter = Math.hypot(max.x - min.x, max.y - min.y, max.z - min.z);
  if (!isWhole || indices.length === 0 || diameter === 0)
    return { bounds, indices, counts: partCounts, errors: [0] };

  const finest: Level = { lists: [indices], indexCount: indices.length, error: 0 };
  const levels = chooseLevels([finest, ...coarserLevels(simplifier, geometry, bounds, diameter)]);
  const coarserCounts = levels.slice(1).flatMap(({ lists }) => lists.map((list) => list.length));
  return {
    bounds,
    indices: concat(levels.flatMap(({ lists }) => lists)),
    counts: [...partCounts, ...coarserCounts],
    errors: levels.map(({ error }) => error * diameter),
  };
}
