// Brings the GPU's scene up to date, in submits of ours: an abandoned encoder loses nothing.

import { Recording } from '../gpu/recording.js';
import { bindingsFor } from './scene/buffers.js';
import type { Scene } from './scene/scene.js';
import * as slots from './scene/slots.js';
import { forgetRemovedLods } from './views/lod-histories.js';
import type { ViewState } from './views/view-state.js';

/** When more meshes than this change their bounds, one pass over all ids is cheaper. */
const FEW_MESHES = 16;
/** Memory that edits and sorts no longer need is freed once in this many culls. */
const TRIM_CULLS = 64;

/** Applies the staged edits, and ends a sort that is ready. */
export function updateScene(scene: Scene, views: ReadonlySet<ViewState>): void {
  announceUpdate(scene, views);
  scene.allocation.guard(() => submitUpdate(scene));
  scene.edits.clear();
}

/** Comes first, as queries that are queued must not see the edits. */
export function announceUpdate(scene: Scene, views: ReadonlySet<ViewState>): void {
  const { isEdited, boxes } = scene.dirty;
  if (!isEdited) return;
  for (const reader of scene.readers) reader.beforeChange(boxes);
  forgetRemovedLods(scene.arena, views, scene.edits.removed);
  scene.version++;
}

function updateForks({ forks, drives, edits, arena, instanceBuffers }: Scene): void {
  if (drives.released.length === 0 && !instanceBuffers.translationLows) return;
  forks.update(arena, (recording, fork) => {
    drives.recordReleases(recording, fork);
    // The low parts belong to the matrices.
    const own = fork.instanceBuffers;
    if (own.matrices === instanceBuffers.matrices) edits.scatterLows(recording, own);
  });
}

/** The edits stay staged, so that they can be played again. */
export function submitUpdate(scene: Scene): void {
  const { instances, meshes, meshSlots, drives, edits, sort, borrowed } = scene;
  const { instanceBuffers, meshBuffers } = scene;
  const { needsLoad, needsSort, rebounded } = scene.takeDirty();
  if (!needsLoad) drives.carryOver(scene.arena, scene.bindings.instanceBuffers, instanceBuffers);
  updateForks(scene);
  const matrices = borrowed ? undefined : instanceBuffers.matrices;
  const precise = !borrowed && instanceBuffers.translationLows !== undefined;
  const bindings = bindingsFor(instanceBuffers, meshBuffers, precise, scene.bindings);
  scene.bindings = bindings;

  // Give each mesh enough slots.
  const sorts = needsSort || sort.isReady || meshSlots.isFull;
  if (sorts) meshSlots.pack();
  const shifts = sorts ? undefined : meshSlots.makeRoom();

  // Scatter the staged records to their ids.
  const recording = new Recording(scene.arena);
  const edited = edits.scatter(recording, instanceBuffers, matrices);
  meshes.send(recording.device, meshBuffers.resources.meshes.buffer);
  meshSlots.send(recording.device, meshBuffers);

  // Place the ids in slots.
  if (shifts) slots.shift(recording, bindings, instances.idEnd, shifts);
  if (needsLoad) slots.load(recording, bindings, instances, scene.entryBase);
  else slots.relocate(recording, bindings, [...edited.vacated, ...edited.relocated]);
  const { released, begun } = drives.recordFlags(recording, bindings, needsLoad);
  if (sorts) sort.finish(recording, bindings, matrices);
  const allMoved = sorts || shifts !== undefined;
  if (allMoved) slots.clear(recording, bindings);

  // Fill the slots, and make their world boxes.
  if (allMoved || rebounded.size > FEW_MESHES) {
    const all = [{ first: 0, count: instances.idEnd }];
    slots.fill(recording, bindings, all);
    slots.makeBoxes(recording, bindings, matrices, all);
  } else {
    const { moved, relocated, relayered } = edited;
    const newBounds = [...edited.rebounded, ...meshSlots.slotsOf(rebounded)];
    const newPlaces = edits.placesNeedBoxes ? relocated : [];
    slots.fill(recording, bindings, [
      ...relocated,
      ...newBounds,
      ...relayered,
      ...released,
      ...begun,
    ]);
    // A released run may have been read last by a cull that had other slots.
    slots.makeBoxes(recording, bindings, matrices, [
      ...moved,
      ...newBounds,
      ...newPlaces,
      ...released,
    ]);
  }

  slots.refit(recording, bindings);
  recording.submit();
}

/** Counts a cull of some views: runs a share of a sort if one is due, and frees idle memory. */
export function advanceScene(scene: Scene, viewCount: number): void {
  const { sortHeuristic, sort, meshSlots, edits } = scene;
  const isDue = sortHeuristic.isDue(viewCount) || sort.isUnderWay || meshSlots.isCrowded;
  if (isDue && !scene.borrowed && scene.instances.count > 0)
    sort.step(scene.bindings, scene.instanceBuffers.makeMatrices());
  edits.age();
  if (sortHeuristic.clock % TRIM_CULLS > 0) return;
  edits.trim();
  sort.trim();
}
