// Moves a scene and its views to other buffers. Every instance keeps its slot.

import type { Allocation, Allocator } from '../gpu/allocation.js';
import { trySubmit } from '../gpu/recording.js';
import { InstanceBuffers, MeshBuffers } from './scene/buffers.js';
import { areSame, type SceneSizes } from './scene/layout.js';
import type { Scene } from './scene/scene.js';
import { ViewBuffers } from './views/view-buffers.js';
import type { ViewSet } from './views/view-set.js';
import type { ViewState } from './views/view-state.js';

/** Some of the buffers whose size follows the scene's. `instances` never comes without `meshes`. */
export interface BufferSet {
  instances?: InstanceBuffers;
  meshes?: MeshBuffers;
  readonly views: Map<ViewState, ViewBuffers>;
}

export interface Move {
  readonly made: BufferSet;
  readonly replaced: BufferSet;
}

export function allocationsOf({ instances, meshes, views }: BufferSet): Allocation[] {
  return [instances, meshes, ...views.values()].flatMap((buffers) => buffers?.allocation ?? []);
}

/** Throws, and changes nothing, if a buffer is refused at once. The caller frees what was replaced. */
export function resize(
  allocator: Allocator,
  scene: Scene,
  views: ViewSet,
  sizes: SceneSizes,
): Move {
  const made = allOrNone(allocator, (allocate) => makeBuffers(allocate, scene, views, sizes));
  const replaced = moveTo(scene, made, sizes);
  views.resize(sizes, scene.instances.counts);
  return { made, replaced };
}

/**
 * Moves the scene to a copy, so that recorded culls keep it as it is. The views and the matrices stay
 * where they are, as the caller has bound them. It throws as `resize` does.
 */
export function fork(allocator: Allocator, scene: Scene): Move {
  const { sizes, instanceBuffers } = scene;
  const made = allOrNone(allocator, (allocate) => {
    const instances = new InstanceBuffers(allocate(), sizes.capacity);
    instances.shareMatrices(instanceBuffers);
    instances.match(instanceBuffers);
    const meshes = new MeshBuffers(allocate(), sizes.meshCapacity, instances);
    return { instances, meshes, views: new Map() };
  });
  scene.forks.add(scene.bindings);
  return { made, replaced: moveTo(scene, made, sizes) };
}

function moveTo(scene: Scene, made: BufferSet, sizes: SceneSizes): BufferSet {
  const replaced = swapBuffers(scene, made);
  const { instances } = made;
  if (instances)
    trySubmit(scene.arena, (recording) => instances.copyFrom(recording, replaced.instances!));
  for (const [view, old] of replaced.views)
    trySubmit(scene.arena, (recording) => view.buffers.copyFrom(recording, old));
  scene.resize(sizes);
  return replaced;
}

/** Puts buffers to use as they are, and returns those that they replace. */
export function swapBuffers(scene: Scene, next: BufferSet): BufferSet {
  const replaced: BufferSet = {
    instances: next.instances && scene.instanceBuffers,
    meshes: next.meshes && scene.meshBuffers,
    views: new Map(),
  };
  if (next.meshes) scene.useBuffers(next.instances ?? scene.instanceBuffers, next.meshes);
  for (const [view, buffers] of next.views) {
    replaced.views.set(view, view.buffers);
    view.buffers = buffers;
  }
  return replaced;
}

/** Frees what `make` has begun, if it throws. */
function allOrNone(
  allocator: Allocator,
  make: (allocate: () => Allocation) => BufferSet,
): BufferSet {
  const begun: Allocation[] = [];
  try {
    return make(() => {
      const allocation = allocator.allocate();
      begun.push(allocation);
      return allocation;
    });
  } catch (error) {
    for (const allocation of begun) allocation.free();
    throw error;
  }
}

/** Only those that have other sizes now. */
function makeBuffers(
  allocate: () => Allocation,
  { instanceBuffers, meshBuffers, meshes }: Scene,
  views: ViewSet,
  sizes: SceneSizes,
): BufferSet {
  const { capacity, meshCapacity } = sizes;
  const made: BufferSet = { views: new Map() };
  if (capacity !== instanceBuffers.capacity) {
    made.instances = new InstanceBuffers(allocate(), capacity);
    made.instances.match(instanceBuffers);
  }
  if (made.instances || meshCapacity !== meshBuffers.capacity)
    made.meshes = new MeshBuffers(allocate(), meshCapacity, made.instances ?? instanceBuffers);
  for (const view of views.all) {
    if (areSame(sizes, view.buffers.sizes)) continue;
    const buffers = new ViewBuffers(allocate(), sizes, view.settings, meshes, views.ranges);
    if (view.buffers.lodHistory) buffers.makeLodHistory();
    made.views.set(view, buffers);
  }
  return made;
}
