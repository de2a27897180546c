import * as pc from 'playcanvas';
import { openRig } from '../../../support/engines/playcanvas.js';
import { field } from '../../../support/engines/rig.js';
import { expose, type Play } from './player.js';
import { behindWall, COUNT, scenarios } from './scenarios.js';

const cameraOf = ({ stage }: Play) =>
  (stage.scene as pc.AppBase).root.findComponent('camera') as pc.CameraComponent;

expose(openRig, {
  ...scenarios,

  async chunks({ stage, shoot }) {
    const stock = (name: string) =>
      pc.ShaderChunks.get(stage.scene.graphicsDevice, 'wgsl').get(name);
    const chunks = [
      { litUserMainStartVS: 'vertex_position.x += 9.0;' },
      {
        transformCoreVS: stock('transformCoreVS').replace(
          'return localPos;',
          'return localPos.zyx * 5.0;',
        ),
      },
    ];
    const crowds = chunks.map((own, at) => {
      const crowd = stage.add({ matrices: field(400, 5, at) });
      const [{ material }] = crowd.meshes as pc.MeshInstance[];
      Object.assign(material, { shaderChunksVersion: '2.24' }).getShaderChunks('wgsl').add(own);
      material.update();
      return crowd;
    });
    await shoot(...crowds);
  },

  async odd(play) {
    const { stage, shoot } = play;
    const crowd = stage.add({ matrices: field(COUNT) });
    const camera = cameraOf(play);
    camera.entity.setLocalScale(3, 3, 3);
    await shoot(crowd);
    camera.calculateTransform = (matrix) =>
      matrix.setLookAt(new pc.Vec3(30, 5, 30), new pc.Vec3(40, 0, 40), pc.Vec3.UP);
    await shoot(crowd);
  },

  async wallAndFlippedTarget(play) {
    const device = (play.stage.scene as pc.AppBase).graphicsDevice;
    const colorBuffer = new pc.Texture(device, { width: 128, height: 96, mipmaps: false });
    const target = new pc.RenderTarget({
      colorBuffer,
      depth: true,
      origin: pc.RENDERTARGET_ORIGIN_BOTTOM,
    });
    cameraOf(play).renderTarget = target;
    const copy = play.stage.scene.on('postrender', () =>
      pc.drawQuadWithShader(device, null, shader),
    );
    const shader = pc.ShaderUtils.createShader(device, {
      uniqueName: 'copy',
      attributes: { aPosition: pc.SEMANTIC_POSITION },
      vertexChunk: 'quadVS',
      fragmentWGSL: `
        var source: texture_2d<f32>;
        @fragment fn fragmentMain(input: FragmentInput) -> FragmentOutput {
          var output: FragmentOutput;
          output.color = textureLoad(source, vec2u(input.position.xy), 0);
          return output;
        }`,
    });
    device.scope.resolve('source').setValue(colorBuffer);
    await behindWall(play);
    copy.off();
  },
});
