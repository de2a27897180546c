// Has `compileAsync` prepare the culled draws too: the kernels, the pipelines that pull, and the shaders of merged draws.

import { Object3D, type WebGPURenderer } from 'three/webgpu';
import type { Patches } from '../core/patches.js';
import type { CulledScene } from './culled-scene.js';
import type { Inside } from './internals.js';
import type { Batch } from './ordinary/batch.js';
import { compilePulling } from './pulled-draws.js';
import { hasInstances } from './scan.js';

type Compile = WebGPURenderer['compileAsync'];

/** They keep their matrices, and get no parent. */
function holderOf(batches: readonly Batch[]): Object3D {
  const children = batches.map(({ standIn }) => standIn);
  return Object.assign(new Object3D(), { children, matrixWorldAutoUpdate: false });
}

export class Precompiler {
  readonly #running: CulledScene[] = [];

  constructor(
    renderer: WebGPURenderer,
    culledOf: (scene: Object3D) => CulledScene | undefined,
    patches: Patches,
  ) {
    patches.wrap(renderer, 'compileAsync', (stock) => (...args) => {
      const culled = culledOf(args[2] ?? args[0]);
      return culled ? this.#compile(renderer, culled, stock, args) : stock(...args);
    });
  }

  /** One of the scenes that are being compiled. */
  get culled(): CulledScene | undefined {
    return this.#running.at(-1);
  }

  /** Call it once the renderer has its back end. */
  connect(backend: Inside<'Backend'>, patches: Patches): void {
    patches.wrap(backend, 'createRenderPipeline', (stock) => (renderObject, promises) => {
      stock(renderObject, promises);
      const { object } = renderObject as Inside<'RenderObject'>;
      if (!promises || !hasInstances(object)) return;
      const pulling = this.culled?.loop.guard(() =>
        compilePulling(backend, renderObject, [...promises]),
      );
      if (pulling) promises.push(pulling);
    });
  }

  async #compile(
    renderer: WebGPURenderer,
    culled: CulledScene,
    stock: Compile,
    args: Parameters<Compile>,
  ): Promise<void> {
    const target = targetOf(renderer);
    this.#running.push(culled);
    try {
      if (!renderer.initialized) await culled.whenConnected();
      await inTarget(renderer, target, () => stock(...args));
      // Nothing of ours may fail the engine's call. A lost device is told of elsewhere.
      await culled.loop.ready().catch(() => {});
      await culled.ordinary.withBatches((batches) =>
        inTarget(renderer, target, () => stock(holderOf(batches), args[1], culled.scene as never)),
      );
    } finally {
      this.#running.splice(this.#running.indexOf(culled), 1);
    }
  }
}

interface Target {
  readonly target: ReturnType<WebGPURenderer['getRenderTarget']>;
  readonly outputs: ReturnType<WebGPURenderer['getMRT']>;
}

const targetOf = (renderer: WebGPURenderer): Target => ({
  target: renderer.getRenderTarget(),
  outputs: renderer.getMRT(),
});

/** three.js compiles for the target that is set at the call. */
function inTarget<Result>(renderer: WebGPURenderer, wanted: Target, call: () => Result): Result {
  const now = targetOf(renderer);
  const face = renderer.getActiveCubeFace();
  const level = renderer.getActiveMipmapLevel();
  renderer.setRenderTarget(wanted.target);
  renderer.setMRT(wanted.outputs);
  try {
    return call();
  } finally {
    renderer.setRenderTarget(now.target, face, level);
    renderer.setMRT(now.outputs);
  }
}
