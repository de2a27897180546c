import { type Recording, trySubmit } from '../../gpu/recording.js';
import type { UploadArena } from '../../gpu/upload-arena.js';
import type { SceneBindings } from './buffers.js';

const isUsable = ({ instanceBuffers, meshBuffers }: SceneBindings): boolean =>
  instanceBuffers.allocation.isUsable && meshBuffers.allocation.isUsable;

/** Earlier copies of a scene, which unsubmitted culls may read. They share its matrices, so some edits must reach them too. */
export class Forks {
  #live: SceneBindings[] = [];

  add(fork: SceneBindings): void {
    this.#live = [...this.#live.filter(isUsable), fork];
  }

  /** Each has a submit of its own, as its buffers may have failed. */
  update(arena: UploadArena, record: (recording: Recording, fork: SceneBindings) => void): void {
    this.#live = this.#live.filter(isUsable);
    for (const fork of this.#live) trySubmit(arena, (recording) => record(recording, fork));
  }
}
