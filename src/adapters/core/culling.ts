import type { ViewStats } from '../../index.js';

/** What `cullScene` gives in every engine. */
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
