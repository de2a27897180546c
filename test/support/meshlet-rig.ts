// A culler of one generated model, with a view of its meshlets and a renderer.
import { onTestFinished } from 'vitest';
import { mat4, type Mesh, type View, type ViewOptions } from 'webgpu-cull';
import { lensOf, type TestCamera } from './cameras.js';
import { facing, sequence, submitCull } from './culler-scenes.js';
import { testDevice } from './device.js';
import { meshletMesh, type MeshletModel } from './meshlet-model.js';
import { readMeshlets } from './meshlet-oracle.js';
import { MeshletRenderer } from './meshlet-render.js';
import { testCuller } from './occlusion-frames.js';
import { underOtherTuning } from './other-tuning.js';
import { Renderer, type RendererOptions } from './render.js';

interface RigOptions {
  meshes?: Mesh[];
  meshIds?: number[];
  device?: GPUDevice;
  otherTuning?: boolean;
}

export async function meshletRig(
  model: MeshletModel,
  matrices: ArrayLike<number>,
  { meshes = [meshletMesh(model)], meshIds, device: given, otherTuning }: RigOptions = {},
) {
  const device = given ?? (await testDevice());
  const count = matrices.length / 16;
  const create = () => testCuller(device, count, meshes);
  const culler = await (otherTuning ? underOtherTuning(device, create) : create());
  culler.setInstances({ matrices, meshIds });

  const pairsOf = async (draws: View['draws']) =>
    (await readMeshlets(device, draws)).flatMap(({ pairs }) => pairs);
  return {
    device,
    culler,
    pairsOf,
    createView: (options: ViewOptions = {}) =>
      culler.createView({
        output: 'meshlets',
        maxVisible: count * model.count,
        coneCulling: true,
        ...options,
      }),
    /** The pairs that a cull lists. */
    cull: (view: View, camera: TestCamera) => {
      submitCull(device, culler, facing(view, camera));
      return pairsOf(view.draws);
    },
    painter: (options: RendererOptions = {}, primitive?: GPUPrimitiveState) => {
      const renderer = new Renderer(device, options);
      const painter = new MeshletRenderer(device, renderer, model, culler.matrixBuffer, primitive);
      onTestFinished(() => renderer.destroy());
      function frame(camera: TestCamera, record: (encoder: GPUCommandEncoder) => void) {
        const { projectionMatrix, viewMatrix } = lensOf(camera);
        const encoder = device.createCommandEncoder();
        renderer.setCamera(mat4.mul(projectionMatrix, viewMatrix));
        record(encoder);
        device.queue.submit([encoder.finish()]);
        return renderer.readPixels();
      }
      return {
        whole: (camera: TestCamera, ids: ArrayLike<number> = sequence(count)) =>
          frame(camera, (encoder) => renderer.pass(encoder, [painter.whole(ids)])),
        culled: (view: View, camera: TestCamera) =>
          frame(camera, (encoder) => {
            culler.cull(encoder, [{ ...facing(view, camera), viewport: undefined }]);
            renderer.pass(encoder, [painter.meshlets(view.draws)]);
            if (view.lateDraws.length === 0) return;
            culler.cullLate(encoder, [{ view, depthTexture: renderer.depthTexture }]);
            renderer.pass(encoder, [painter.meshlets(view.lateDraws)], { load: true });
          }),
      };
    },
  };
}
