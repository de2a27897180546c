// What `cullScene` takes and gives in every engine.

import { CullError, type ViewStats } from '../../index.js';
import { checkInteger } from './arguments.js';

export interface ThresholdOptions {
  /** Meshes with fewer instances are left to the engine. Default 256. */
  readonly minInstances?: number;
}

export interface Culling<Mesh, Options> {
  /** Changes how one mesh is culled, from the next render on. What is left out stays as it is. */
  configure(mesh: Mesh, options: Options): void;
  /** Whether the latest render culled this mesh on the GPU, rather than leaving it to the engine. */
  isCulled(mesh: Mesh): boolean;
  /** The counts for the main camera of the latest render, over all the meshes that are culled. */
  readStats(): Promise<ViewStats>;
  /** Frees everything. The engine then draws the scene as it did before. */
  dispose(): void;
}

export function readMinInstances({ minInstances = 256 }: ThresholdOptions): number {
  checkInteger('options.minInstances', minInstances, 0, Infinity);
  return minInstances;
}

/** The same, but for what it does once it has been disposed of. */
export function untilDisposed<Mesh, Options>(live: Culling<Mesh, Options>): Culling<Mesh, Options> {
  let isDisposed = false;
  const disposed = (): CullError =>
    new CullError('destroyed', 'the culling was disposed of; call cullScene again');
  return {
    configure(mesh, options) {
      if (isDisposed) throw disposed();
      live.configure(mesh, options);
    },
    isCulled: (mesh) => !isDisposed && live.isCulled(mesh),
    readStats: () => (isDisposed ? Promise.reject(disposed()) : live.readStats()),
    dispose() {
      if (!isDisposed) live.dispose();
      isDisposed = true;
    },
  };
}
