import type { ViewStats } from '../../index.js';

/** What `cullScene` gives in every engine. */
export interface Culling<Mesh, Options, Camera> {
  /** Changes how one mesh is culled, from the next render on. What is left out stays as it is. */
  configure(mesh: Mesh, options: Options): void;
  /** Resolves once what is in the scene now can be culled from the next render on. Rendering need not wait for it. */
  ready(): Promise<void>;
  /** The meshes that are left to the engine, by reason, the most first. It walks the scene, so call it seldom. */
  explain(): { reason: string; remedy: string; objects: Mesh[] }[];
  /** Culls every render for this camera as it is now, so that you can move away and see what is left out. `null` ends that. */
  freeze(camera: Camera | null): void;
  /** Whether the latest render culled this mesh on the GPU, rather than leaving it to the engine. */
  isCulled(mesh: Mesh): boolean;
  /** The counts for the main camera of the latest render, over all the meshes that are culled. */
  readStats(): Promise<ViewStats>;
  /** Frees everything. The engine then draws the scene as it did before. */
  dispose(): void;
}
