// On the null back end this add-on reads nonsense counts and keeps regrowing its buffers, so it is
// timed only in a browser.

import { MeshletDrawingPipeline } from 'three/addons/pipelines/MeshletDrawingPipeline.js';
import type { Way, World } from '../../three/side.js';

export function meshletWay(build: () => World): Way {
  const pipeline = new MeshletDrawingPipeline();
  return {
    name: "three.js's MeshletDrawingPipeline",
    build,
    // It simplifies what is far away, and in so small a picture most things are.
    mayChange: 0.1,
    async prepare({ renderer, scene, camera }) {
      renderer.drawingPipeline = pipeline;
      await pipeline.prepareAsync(scene, camera);
    },
    check() {
      if (pipeline.info.clusters === 0) throw new Error('the add-on drew no meshlets');
    },
  };
}
