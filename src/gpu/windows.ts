// How work is split over the binding and dispatch limits, and among threads.

import { maxBindingBytes } from './buffers.js';

/** Windows start on whole mask words and on aligned bytes of every packed array. */
const WINDOW_STEP = 64;
/** A thread an item would still be within the dispatch limit. */
const MAX_WINDOW = 65535 * 64;

/** How many items of the given stride a window can hold. */
export function windowLength(device: GPUDevice, stride: number): number {
  const fitting = Math.floor(maxBindingBytes(device) / stride / WINDOW_STEP) * WINDOW_STEP;
  return Math.min(fitting, MAX_WINDOW);
}

/** Threads for a kernel that spreads `items` at `each` a thread, or more at the limit. */
export function spreadThreads(items: number, each: number): number {
  return Math.min(Math.ceil(items / each), MAX_WINDOW);
}
