import type { WorldBoxes } from '../live-scene.js';
import { SLOT_BOX_BYTES } from './layout.js';
import type { Scene } from './scene.js';

export function worldBoxesOf(scene: Scene): WorldBoxes {
  const { instanceBuffers, resources, precise } = scene.bindings;
  const { slots, layers } = instanceBuffers.directory;
  return {
    version: scene.version,
    count: instanceBuffers.capacity,
    buffer: resources.slot_boxes.buffer,
    stride: SLOT_BOX_BYTES,
    lows: precise ? resources.lows.buffer : undefined,
    directory: resources.directory,
    firstSlot: slots.offset / 4,
    firstLayers: layers.offset / 4,
    hasLayers: scene.hasLayers,
    drivenCount: scene.drivenCount,
    readDriven: scene.drivenReader(),
  };
}
