// Gives the engine's instanced draws the arguments and the records of a view. The public
// `MeshInstance.setIndirect` cannot: it has one set of draws for a camera and all its shadows.

import type { IndexBuffer, MeshInstance } from 'playcanvas';
import type { BufferRange, Draw } from '../../index.js';
import type { GatheredCall } from '../gather/engine.js';
import type { Hookup } from './hookup.js';
import { internals, type Primitive } from './internals.js';
import { traitsOf } from './materials.js';
import { gpuBufferOf, instanceBufferOf, instancingOf, partOf, primitiveOf } from './meshes.js';
import type { Occlusion } from './occlusion.js';
import type { Passes } from './passes.js';

const UINT32 = 2;

/** Has `proceed` take its arguments and its instances from `draw`. */
type Redirect = (encoder: GPURenderPassEncoder, draw: Draw, proceed: () => void) => void;

/** All that a draw reads of an `IndexBuffer`. */
function indexBufferOf({ buffer }: BufferRange): IndexBuffer {
  return { format: UINT32, impl: { buffer, format: 'uint32' } } as unknown as IndexBuffer;
}

function makeRedirect({ device, patches }: Hookup): Redirect {
  // The engine's own calls lie between the hooks below and the caller, so this cannot be an argument.
  let current: Draw | undefined;
  patches.wrap(device, 'submitVertexBuffer', (stock) => (vertexBuffer, slot) => {
    if (!current || slot === 0) return stock(vertexBuffer, slot);
    const [{ buffer, offset }] = current.gathered;
    device.bindVertexBuffer(slot, buffer, offset);
    return 1;
  });

  // An encoder ends with its pass, so there is nothing to undo.
  let hooked: GPURenderPassEncoder | undefined;
  function hook(encoder: GPURenderPassEncoder): void {
    for (const name of ['draw', 'drawIndexed'] as const) {
      const stock = encoder[name].bind(encoder);
      encoder[name] = (...args: [number]): undefined => {
        if (current) encoder[`${name}Indirect`](current.args.buffer, current.args.offset);
        else stock(...args);
      };
    }
    hooked = encoder;
  }

  return (encoder, draw, proceed) => {
    if (encoder !== hooked) hook(encoder);
    current = draw;
    try {
      proceed();
    } finally {
      current = undefined;
    }
  };
}

export function redirectDraws(hookup: Hookup, passes: Passes, occlusion: Occlusion): void {
  const { device, renderer, draws, patches } = hookup;
  const redirect = makeRedirect(hookup);

  function callOf(
    instance: MeshInstance,
    primitive: Primitive,
    isIndexed: boolean,
  ): GatheredCall | undefined {
    const instancing = instancingOf(instance);
    const pass = instancing && passes.current();
    if (!pass) return undefined;
    const traits = traitsOf(device, instance, primitive);
    const positions = gpuBufferOf(device.vertexBuffers[0]);
    return {
      pass,
      instancing,
      positions,
      partIndex: 0,
      part: partOf(primitive, isIndexed),
      traits,
    };
  }

  /** Nothing unless the draw is of the instance's own buffer of instances. */
  function encoderFor(instance: MeshInstance): GPURenderPassEncoder | null {
    const { vertexBuffers } = device;
    const isOwn = vertexBuffers.length === 2 && vertexBuffers[1] === instanceBufferOf(instance);
    return isOwn ? internals.open('DeviceInPass', device).passEncoder : null;
  }

  let next: MeshInstance | undefined;
  patches.wrap(renderer, 'setMeshInstanceMatrices', (stock) => (instance, withNormals) => {
    next = instance;
    stock(instance, withNormals);
  });
  patches.wrap(device, 'draw', (stock) => (primitive, indexBuffer, count, commands, ...rest) => {
    const instance = count && !commands ? next : undefined;
    next = undefined;
    const encoder = instance && draws.loop.guard(() => encoderFor(instance));
    const isDrawn =
      encoder &&
      draws.draw(
        {
          mesh: instance,
          instanceCount: instance.instancingCount,
          item: instance,
          describe: () => callOf(instance, primitive, Boolean(indexBuffer)),
          redirect(_, listed, lod) {
            const mesh = lod?.mesh ?? instance.mesh!;
            const [whole, own] = primitiveOf(mesh, instance.renderStyle);
            const indices = listed.indices ? indexBufferOf(listed.indices) : own;
            device.vertexBuffers[0] = mesh.vertexBuffer;
            // The engine's stats count no instances, since only the GPU knows them.
            redirect(encoder, listed, () => stock(whole, indices, 0, undefined, true, false));
          },
        },
        occlusion.run,
      );
    if (isDrawn) device.clearVertexBuffer();
    else stock(primitive, indexBuffer, count, commands, ...rest);
  });
}
