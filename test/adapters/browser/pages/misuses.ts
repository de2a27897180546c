// Calls whose outcome is an error, a warning or nothing at all.

import { field, type Rig } from '../../../support/engines/rig.js';
import { aliveLabels } from './spy.js';

const outcomeOf = async (call: () => unknown) => {
  try {
    return await call();
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
};

export const misuses = (rigOf: () => Rig, cullScene) => ({
  async refusals() {
    const stage = rigOf().openStage();
    const [mesh] = stage.add({ matrices: field(400) }).meshes;
    const mend = rigOf().breakInsides();
    const unsupported = await outcomeOf(() => stage.cull());
    mend();
    const culling = await stage.cull();
    const bare = stage.lodOf('bare');
    const outcomes = { unsupported };
    for (const [name, call] of Object.entries({
      noScene: () => cullScene({}),
      unknownOption: () => stage.cull({ occlude: true }),
      twice: () => stage.cull(),
      noMesh: () => culling.configure({}, {}),
      noLod: () => culling.configure(mesh, { lods: [{ mesh: 1 }] }),
      poorLod: () => culling.configure(mesh, { lods: [{ mesh: bare }] }),
      badMargin: () => culling.configure(mesh, { margin: -1 }),
      unharmed: async () => (await stage.ready(), stage.render(), culling.isCulled(mesh)),
      configureLate: () => (culling.dispose(), culling.configure(mesh, {})),
      readLate: () => culling.readStats(),
      again: async () => (await stage.cull()).dispose() ?? 'fine',
    }))
      outcomes[name] = await outcomeOf(call);
    stage.dispose();
    return outcomes;
  },

  async optionsInVain() {
    const stage = rigOf().openStage();
    const [mesh] = stage.add({ matrices: field(400), looks: ['swaying'] }).meshes;
    const culling = await stage.cull();
    culling.configure(mesh, { minPixels: 2 });
    await stage.ready();
    for (let frame = 0; frame < 3; frame++) stage.render();
    culling.dispose();
    stage.dispose();
  },

  /** It ends the rig. */
  async endEngine() {
    const stage = rigOf().openStage();
    const [mesh] = stage.add({ matrices: field(400) }).meshes;
    const culling = await stage.cull();
    culling.configure(mesh, { minPixels: 1 });
    await stage.ready();
    stage.render();
    const [isCulled, { tested }] = [culling.isCulled(mesh), await culling.readStats()];
    rigOf().dispose();
    return { isCulled, tested, alive: aliveLabels(), late: await outcomeOf(() => stage.cull()) };
  },
});
