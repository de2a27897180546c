// All that a live box set knows of a culler. It is apart so that neither bundles the other.

import type { CullError } from '../errors.js';
import type { BufferSlice } from '../gpu/buffers.js';
import type { Recording } from '../gpu/recording.js';

/** Where a culler's world boxes are, as of its last update: see shaders/culler/scene/layout.wgsl. */
export interface WorldBoxes {
  /** Rises whenever edits are applied. */
  readonly version: number;
  /** How many ids the buffers hold. */
  readonly count: number;
  /** A centre and extents for each slot. */
  readonly buffer: GPUBuffer;
  readonly stride: number;
  /** The low parts of the centres, if they have any. */
  readonly lows?: GPUBuffer;
  readonly directory: BufferSlice;
  /** The words of the directory at which the ids' slots and layers start. */
  readonly firstSlot: number;
  readonly firstLayers: number;
  /** Some id may have other layers than the default. */
  readonly hasLayers: boolean;
  /** How many instances can change with no call, and what records the reading of them. */
  readonly drivenCount: number;
  readonly readDriven?: (recording: Recording) => void;
}

/** What reads the scene's boxes outside a cull. */
export interface SceneReader {
  /** Edits to about this many boxes are about to be applied. */
  beforeChange(boxes: number): void;
  beforeDestroy(error: CullError): void;
}

export interface LiveScene {
  readonly device: GPUDevice;
  readonly readers: Set<SceneReader>;
  capacity(): number;
  /** Throws if the culler is destroyed. */
  boxes(): WorldBoxes;
  /** Applies the staged edits. Throws if the scene cannot be queried. */
  update(): void;
}

/** By culler. */
export const liveScenes = new WeakMap<object, LiveScene>();
