// The late phase comes after a layer's solid meshes, or before the first that depends on order.

import type { MeshInstance, RenderTarget } from 'playcanvas';
import { canOccludeWith, isReadable, readableTwinOf } from '../core/depth.js';
import { TwoPhaseRun } from '../gather/gathered-draws.js';
import type { Hookup } from './hookup.js';
import { type Inside, internals } from './internals.js';
import { isPlainSolid } from './materials.js';
import { instanceBufferOf, type PlayCanvas } from './meshes.js';
import type { Passes } from './passes.js';

interface Attachments {
  readonly descriptor: GPURenderPassDescriptor;
  readonly depth?: Inside<'DepthAttachment'>;
}

/** A camera's render of one layer, as it is split between the phases. */
interface LayerPlan {
  readonly depthTexture: GPUTexture;
  readonly descriptor: GPURenderPassDescriptor;
  readonly pass: Inside<'DeviceInPass'>;
  /** How many of the instances come before the late phase. */
  readonly earlyCount: number;
}

function attachmentsOf(target: object): Attachments {
  const impl = internals.open('RenderTargetImpl', internals.open('RenderTarget', target).impl);
  const { renderPassDescriptor: descriptor, depthAttachment } = impl;
  return {
    descriptor,
    depth: depthAttachment ? internals.open('DepthAttachment', depthAttachment) : undefined,
  };
}

/** A pass like this one that keeps all that it draws, in a depth that can be read. Nothing unless it is a camera's. */
function keepingPass({ device }: Hookup, given: object): object | undefined {
  if (!internals.openIfAny('ForwardPass', given)) return undefined;
  const own = (given as { renderTarget?: RenderTarget | null }).renderTarget;
  const target = own ?? (device.backBuffer as RenderTarget);
  if (target.transientColor || target.transientDepth) return undefined;
  const pass = internals.open('RenderPass', given);
  const ops = internals.open('DepthStencilOps', pass.depthStencilOps);
  if (target !== device.backBuffer) device.initRenderTarget(target);
  const { depth, descriptor } = attachmentsOf(target);
  const losesNothing = depth?.depthTextureInternal && ops.clearDepth && ops.clearStencil;
  if (losesNothing && !isReadable(depth.depthTexture!)) {
    device.deferDestroy(depth.depthTexture!);
    depth.depthTexture = readableTwinOf(device.wgpu, depth.depthTexture!);
    descriptor.depthStencilAttachment!.view = depth.depthTexture.createView();
  }
  const colorArrayOps = pass.colorArrayOps.map((color) => ({ ...color, store: true }));
  const depthStencilOps = { ...ops, storeDepth: true, storeStencil: true };
  return Object.assign(Object.create(pass) as object, { colorArrayOps, depthStencilOps });
}

/** The debug groups that are open in the current pass, which cannot end within one. */
function trackMarkers({ device, patches }: Hookup): readonly string[] {
  const open: string[] = [];
  const debug = internals.openIfAny('DebugDevice', device);
  if (!debug) return open;
  // This only reads it, and before the first pass it is rightly absent.
  const isInPass = (): boolean => Boolean((device as Partial<Inside<'DeviceInPass'>>).passEncoder);
  patches.wrap(debug, 'pushMarker', (stock) => (name) => {
    if (isInPass()) open.push(name);
    stock(name);
  });
  patches.wrap(debug, 'popMarker', (stock) => () => {
    if (isInPass()) open.pop();
    stock();
  });
  return open;
}

/** Has a camera draw the solid meshes of each layer in two phases. */
export class Occlusion {
  /** Set while those are being drawn. */
  run?: TwoPhaseRun<PlayCanvas, MeshInstance>;
  readonly #hookup: Hookup;
  readonly #passes: Passes;
  readonly #markers: readonly string[];

  constructor(hookup: Hookup, passes: Passes) {
    this.#hookup = hookup;
    this.#passes = passes;
    this.#markers = trackMarkers(hookup);
    const { device, renderer, draws, patches } = hookup;
    const { loop } = draws;
    let isKept = false;
    patches.wrap(device, 'startRenderPass', (stock) => (pass) => {
      const keeping = loop.options.occlusion
        ? loop.guard(() => keepingPass(hookup, pass))
        : undefined;
      isKept = keeping !== undefined;
      stock(keeping ?? pass);
    });
    patches.wrap(renderer, 'renderForward', (stock) => (camera, target, instances, ...rest) => {
      const [, , onDraw, layer, , format] = rest;
      const canSplit = isKept && layer && !onDraw;
      const plan = canSplit ? loop.guard(() => this.#plan(instances)) : undefined;
      if (!plan) return stock(camera, target, instances, ...rest);
      this.#drawTwice(plan, instances, (some) => {
        if (!plan.pass.passEncoder) {
          this.#resume(plan);
          renderer.setupViewport(camera, target);
          renderer.setupViewUniformBuffers(format, null);
        }
        stock(camera, target, some, ...rest);
      });
    });
  }

  #plan(instances: readonly MeshInstance[]): LayerPlan | undefined {
    const { device } = this.#hookup;
    const first = instances.findIndex((one) => instanceBufferOf(one) && isPlainSolid(one));
    if (first < 0) return undefined;
    const { depth, descriptor } = attachmentsOf(device.renderTarget!);
    const depthTexture = depth?.multisampledDepthBuffer ?? depth?.depthTexture;
    if (!depthTexture || !canOccludeWith(depthTexture, this.#passes.viewport())) return undefined;
    const end = instances.findIndex((one, at) => at > first && !isPlainSolid(one));
    const pass = internals.open('DeviceInPass', device);
    return { depthTexture, descriptor, pass, earlyCount: end < 0 ? instances.length : end };
  }

  #drawTwice(
    plan: LayerPlan,
    instances: readonly MeshInstance[],
    render: (some: readonly MeshInstance[]) => void,
  ): void {
    const run = new TwoPhaseRun<PlayCanvas, MeshInstance>({ depthTexture: plan.depthTexture });
    this.run = run;
    try {
      try {
        render(instances.slice(0, plan.earlyCount));
      } finally {
        this.#hookup.draws.drawLatePhase(run, () => this.#interrupt(plan), render);
      }
    } finally {
      this.run = undefined;
    }
    if (plan.earlyCount < instances.length) render(instances.slice(plan.earlyCount));
  }

  /** Ends the pass and submits. */
  #interrupt({ pass }: LayerPlan): void {
    const { device } = this.#hookup;
    for (const _ of this.#markers) pass.passEncoder!.popDebugGroup();
    pass.passEncoder!.end();
    pass.passEncoder = null;
    device.insideRenderPass = false;
    device.submit();
  }

  /** Goes on with the same picture in a new pass. */
  #resume({ pass, descriptor }: LayerPlan): void {
    const { device } = this.#hookup;
    const { colorAttachments, depthStencilAttachment } = descriptor;
    const stencilLoadOp = depthStencilAttachment!.stencilLoadOp && 'load';
    const encoder = device.getCommandEncoder().beginRenderPass({
      colorAttachments: Array.from(colorAttachments, (own) => own && { ...own, loadOp: 'load' }),
      depthStencilAttachment: { ...depthStencilAttachment!, depthLoadOp: 'load', stencilLoadOp },
    });
    pass.passEncoder = encoder;
    device.setupPassEncoderDefaults();
    device.insideRenderPass = true;
    for (const name of this.#markers) encoder.pushDebugGroup(name);
  }
}
