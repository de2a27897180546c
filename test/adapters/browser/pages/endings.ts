// What is left when the engine itself ends.

import { field, type Rig } from '../../../support/engines/rig.js';
import { aliveLabels } from './spy.js';

const outcomeOf = async (call: () => unknown) => {
  try {
    return await call();
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
};

export const endings = (rigOf: () => Rig) => ({
  /** It ends the rig. */
  async endEngine() {
    const stage = rigOf().openStage();
    const [mesh] = stage.add({ matrices: field(400) }).meshes;
    const culling = await stage.cull();
    culling.configure(mesh, { minPixels: 1 });
    await culling.ready();
    await stage.ready();
    stage.render();
    const isCulled = culling.isCulled(mesh);
    const { tested } = await culling.readStats();
    rigOf().dispose();
    return { isCulled, tested, alive: aliveLabels(), late: await outcomeOf(() => stage.cull()) };
  },
});
