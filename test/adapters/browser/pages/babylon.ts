import * as B from '@babylonjs/core';
import { openRig } from '../../../support/engines/babylon.js';
import { field, palette } from '../../../support/engines/rig.js';
import { expose } from './player.js';
import { COUNT, scenarios } from './scenarios.js';

expose(openRig, {
  ...scenarios,

  async renderers({ stage, shoot }) {
    const scene = stage.scene as B.Scene;
    const crowd = stage.add({ matrices: field(COUNT, 3), colors: palette(COUNT) });
    const [mesh] = crowd.meshes as B.Mesh[];
    const mirror = Object.assign(new B.MirrorTexture('', 64, scene), {
      mirrorPlane: new B.Plane(0, -1, 0, 0),
      renderList: [mesh],
    });
    B.CreateGround('', { width: 90, height: 90 }, scene).material = Object.assign(
      new B.StandardMaterial(''),
      { reflectionTexture: mirror },
    );
    await shoot(crowd);
    Object.assign(mesh, { renderOutline: true, outlineWidth: 0.3 });
    // Its shader is loaded on first use.
    while (
      !scene
        .getOutlineRenderer()
        .isReady(mesh.subMeshes[0], true, scene.getOutlineRenderer()._passIdForDrawWrapper[0])
    )
      await new Promise((resolve) => setTimeout(resolve));
    stage.render();
    await shoot(crowd);
    mesh.renderOutline = false;
    mesh.material.emissiveColor = B.Color3.Red();
    new B.GlowLayer('', scene, { mainTextureFixedSize: 64, blurKernelSize: 4 });
    scene.enableDepthRenderer();
    await shoot(crowd);
  },

  /** As a glTF's meshes do. */
  async sharedVertices({ stage, shoot }) {
    const crowds = [0, 1].map((at) => stage.add({ matrices: field(COUNT, 9, at) }));
    const meshes = crowds.flatMap((crowd) => crowd.meshes as B.Mesh[]);
    const box = [...meshes[0].getVerticesData('position')];
    const buffer = new B.Buffer(
      stage.scene.getEngine(),
      [...box, ...box.map((one, at) => one + (at % 3 ? 0 : 13))],
      false,
      3,
    );
    meshes.forEach((mesh, at) =>
      mesh.geometry.setVerticesBuffer(
        buffer.createVertexBuffer('position', at * box.length, 3),
        24,
      ),
    );
    await shoot(...crowds);
  },

  async taa({ stage, shoot }) {
    const scene = stage.scene as B.Scene;
    const crowd = stage.add({ matrices: field(COUNT) });
    const taa = new B.TAARenderingPipeline('', scene, scene.cameras);
    scene.onAfterRenderObservable.addOnce(() => stage.eye.look([3, 6, -9], [0, 0, 0]));
    for (let frame = 0; frame < 3; frame++) await shoot(crowd);
    taa.dispose();
  },

  async prepassAndTarget({ stage, shoot }) {
    const scene = stage.scene as B.Scene;
    const crowd = stage.add({ matrices: field(COUNT) });
    const taa = new B.TAARenderingPipeline('', scene, scene.cameras);
    taa.reprojectHistory = true;
    scene.activeCamera.customRenderTargets.push(new B.RenderTargetTexture('', 16, scene));
    // The first render asks for the prepass's shaders.
    await stage.ready();
    stage.render();
    for (let frame = 0; frame < 2; frame++) await shoot(crowd);
    taa.dispose();
  },

  async endedInFrame({ stage, shoot }) {
    const scene = stage.scene as B.Scene;
    const crowd = stage.add({ matrices: field(COUNT) });
    const render = scene.render.bind(scene);
    scene.render = () => (render(), scene.dispose());
    await shoot(crowd);
  },

  async updatedDecals({ stage, shoot }) {
    const matrices = field(400).map((one, at) => (at % 16 === 13 ? 0 : one));
    const crowd = stage.add({ matrices, shape: 'tile', colors: palette(400) });
    (crowd.meshes[0] as B.Mesh).thinInstanceBufferUpdated('matrix');
    await shoot(crowd);
  },

  async configuredInFrame({ stage, configure, shoot }) {
    const crowd = stage.add({ matrices: field(COUNT) });
    const [mesh] = crowd.meshes as B.Mesh[];
    mesh.material.needDepthPrePass = true;
    configure(crowd, { lods: [{ mesh, maxDistance: 9 }, { mesh }] });
    mesh.onAfterRenderObservable.add(() => configure(crowd, { lods: [{ mesh }] }));
    await shoot(crowd);
  },

  async logarithmicDepth({ stage, shoot }) {
    const crowd = stage.add({ matrices: field(COUNT) });
    (crowd.meshes[0] as B.Mesh).material.useLogarithmicDepth = true;
    stage.eye.look([0, 5, -20], [0, 2, 0]);
    await shoot(crowd);
  },

  async snapshot({ stage, shoot }) {
    const engine = stage.scene.getEngine();
    const crowd = stage.add({ matrices: field(COUNT) });
    await shoot(crowd);
    engine.snapshotRendering = true;
    await shoot(crowd);
    stage.eye.look([30, 3, 30], [40, 0, 20]);
    await shoot(crowd);
    engine.snapshotRendering = false;
  },
});
