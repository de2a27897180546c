// Moves a scene and its views to buffers of other sizes. Every instance keeps its slot.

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

export function allocationsOf({ instances, meshes, views }: BufferSet): Allocation[] {
  return [instances, meshes, ...views.values()].flatMap((buffers) => buffers?.allocation ?? []);
}

/** Throws, and changes nothing, if a buffer is refused at once. The caller frees what was replaced. */
export function resize(
  allocator: Allocator,
  scene: Scene,
  views: ViewSet,
  sizes: SceneSizes,
): { made: BufferSet; replaced: BufferSet } {
  const made = makeBuffers(allocator, scene, views, sizes);
  const replaced = swapBuffers(scene, made);
  const { instances } = made;
  if (instances)
    trySubmit(scene.arena, (recording) => instances.copyFrom(recording, replaced.instances!));
  for (const [view, old] of replaced.views)
    trySubmit(scene.arena, (recording) => view.buffers.copyFrom(recording, old));
  scene.resize(sizes);
  views.resize(sizes, scene.instances.counts);
  return { made, replaced };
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

/** Only those that have other sizes now. */
function makeBuffers(
  allocator: Allocator,
  { instanceBuffers, meshBuffers, meshes }: Scene,
  views: ViewSet,
  sizes: SceneSizes,
): BufferSet {
  const { capacity, meshCapacity } = sizes;
  const made: BufferSet = { views: new Map() };
  const begun: Allocation[] = [];
  const allocate = (): Allocation => {
    const allocation = allocator.allocate();
    begun.push(allocation);
    return allocation;
  };
  try {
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
  } catch (error) {
    for (const allocation of begun) allocation.free();
    throw error;
  }
  return made;
}
