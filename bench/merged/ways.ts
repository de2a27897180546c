// The ways to draw the town: with `cullScene`, and with what three.js offers.

import * as THREE from 'three/webgpu';
import type { SceneCulling } from 'webgpu-cull/three';
import { meshesOf } from '../../test/support/town.js';
import type { Target } from '../harness.js';
import type { Way, World } from '../three/side.js';
import { batchByHand } from './batch-by-hand.js';
import { type Layout, type TownWorld, townWorld } from './worlds.js';

export function mergedShare(culling: SceneCulling, scene: THREE.Scene): number {
  const meshes = meshesOf(scene);
  return meshes.filter((mesh) => culling.isCulled(mesh)).length / meshes.length;
}

export function checkMerged(culling: SceneCulling, scene: THREE.Scene, leastShare = 1): void {
  if (mergedShare(culling, scene) >= leastShare) return;
  const reasons = culling.explain().map(({ objects, reason }) => `${objects.length}, as ${reason}`);
  throw new Error(`meshes were not merged: ${reasons.join('; ')}`);
}

export const stockWay = (build: () => World): Way => ({ name: 'three.js', build });

/** Its check fails if less than `leastShare` of the meshes are merged. */
export function culledWay(build: () => World, target?: Target, leastShare = 1): Way {
  return {
    name: 'cullScene',
    build,
    target,
    cull: {},
    check: ({ culling, scene }) => checkMerged(culling!, scene, leastShare),
  };
}

function inBundle(world: TownWorld): TownWorld {
  const bundle = new THREE.BundleGroup().add(world.root);
  bundle.static = world.moving.length === 0;
  world.scene.add(bundle);
  return world;
}

/** In a static bundle if nothing moves, which is how both `cullScene` and the add-on are told. */
export function declaredWorld(houses: number, layout: Layout): TownWorld {
  const world = townWorld(houses, layout);
  return layout.isStatic ? inBundle(world) : world;
}

function bundledWorld(houses: number, layout: Layout): TownWorld {
  const world = townWorld(houses, layout);
  // A bundle keeps what was in view when it was recorded, and the camera turns.
  for (const mesh of world.meshes) mesh.frustumCulled = false;
  return inBundle(world);
}

/** The first is plain three.js, which is never told that the scene is static. */
export function townWays(houses: number, layout: Layout, target?: Target): Way[] {
  return [
    stockWay(() => townWorld(houses, { ...layout, isStatic: false })),
    { name: 'three.js with a BundleGroup', build: () => bundledWorld(houses, layout) },
    {
      name: 'A BatchedMesh for each material, by hand',
      build: () => batchByHand(townWorld(houses, layout)),
      // It multiplies its matrices in another order.
      mayChange: 0.01,
    },
    culledWay(() => declaredWorld(houses, layout), target),
  ];
}
