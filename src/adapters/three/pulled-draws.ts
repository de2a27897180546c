// Makes a draw of three.js with a copy of its pipeline that takes its instances from a list of ids.

import { catchGpuErrors, checkedByGpu } from '../core/gpu-errors.js';
import {
  type DrawEncoder,
  type PipelineRecipe,
  PullingPipeline,
} from '../pull/pulling-pipeline.js';
import { type DrawArguments, type Inside, internals } from './internals.js';

export type StockDraw = (...args: DrawArguments) => void;

/** `null` where three.js's pipeline cannot have one. */
const pipelines = new WeakMap<GPURenderPipeline, PullingPipeline | null>();

/** Has three.js describe a draw's pipeline again, to a device that only listens. */
function recipeOf(
  backend: Inside<'Backend'>,
  renderObject: Inside<'RenderObject'>,
): PipelineRecipe {
  let groupLayouts: GPUBindGroupLayout[] | undefined;
  let descriptor: GPURenderPipelineDescriptor | undefined;
  // three.js empties its descriptors after each use.
  const device = {
    createPipelineLayout(given: { bindGroupLayouts: GPUBindGroupLayout[] }): void {
      groupLayouts = [...given.bindGroupLayouts];
    },
    createRenderPipeline(given: GPURenderPipelineDescriptor): void {
      descriptor = { ...given, multisample: { ...given.multisample } };
    },
    pushErrorScope: () => {},
    popErrorScope: () => Promise.resolve(null),
  };
  const get = (key: object): object => (key === renderObject.pipeline ? {} : backend.get(key));
  const listening: unknown = Object.create(backend, {
    device: { value: device },
    get: { value: get },
  });
  const utils = Object.create(backend.pipelineUtils, {
    backend: { value: listening },
  }) as Inside<'PipelineUtils'>;
  utils.createRenderPipeline(renderObject, null);
  if (!descriptor || !groupLayouts) throw internals.missing('way to describe a pipeline');
  return { descriptor, groupLayouts, vertexCode: vertexCodeOf(renderObject) };
}

function vertexCodeOf({ pipeline }: Inside<'RenderObject'>): string {
  const { vertexProgram } = internals.open('RenderPipeline', pipeline);
  return internals.open('ProgrammableStage', vertexProgram).code;
}

const sampleCounts = new WeakMap<GPURenderPipeline, number>();

export function sampleCountOf(
  backend: Inside<'Backend'>,
  [renderObject, , , pipeline]: DrawArguments,
): number {
  if (!sampleCounts.has(pipeline)) {
    const { descriptor } = recipeOf(backend, renderObject as Inside<'RenderObject'>);
    sampleCounts.set(pipeline, descriptor.multisample?.count ?? 1);
  }
  return sampleCounts.get(pipeline)!;
}

/** Opens all that a pulled draw will need. The draws of one render are alike, so the first speaks for all. */
export function checkDraw(backend: Inside<'Backend'>, args: DrawArguments): void {
  const [renderObject, , , , , vertexBuffers, drawParameters, , passState] = args;
  vertexCodeOf(internals.open('RenderObject', renderObject));
  internals.open('DrawParameters', drawParameters);
  internals.open('PassState', passState);
  if (vertexBuffers.length > 0) internals.open('AttributeData', backend.get(vertexBuffers[0]));
}

/** Nothing if three.js's own leaves no room for it. */
export function pullingPipelineOf(
  backend: Inside<'Backend'>,
  renderObject: Inside<'RenderObject'>,
  stock: GPURenderPipeline,
): PullingPipeline | null {
  let pipeline = pipelines.get(stock);
  if (pipeline !== undefined) return pipeline;
  const { device } = backend;
  const recipe = recipeOf(backend, renderObject);
  // One that the driver refuses would spoil every frame.
  const forget = (): void => void pipelines.set(stock, null);
  const create = (): PullingPipeline | null => {
    const made = PullingPipeline.from(device, recipe);
    return made?.pipeline ? made : null;
  };
  pipeline = catchGpuErrors(device, create, forget);
  pipelines.set(stock, pipeline);
  return pipeline;
}

/** The same beside three.js's own, which `promises` are compiling. After a failure, the first draw tries again. */
export function compilePulling(
  backend: Inside<'Backend'>,
  given: object,
  promises: readonly Promise<unknown>[],
): Promise<void> {
  const { device } = backend;
  const renderObject = internals.open('RenderObject', given);
  const { pipeline: key } = renderObject;
  const recipe = recipeOf(backend, renderObject);
  const { made, verdict } = checkedByGpu(device, () => PullingPipeline.from(device, recipe));
  const keep = (): void => {
    const { pipeline: stock } = backend.get(key) as { pipeline?: GPURenderPipeline };
    if (made && stock) pipelines.set(stock, made);
  };
  return Promise.all([verdict, made?.compile(), ...promises]).then(keep, () => {});
}

/** Passes on what sets state, and drops the draws. */
class StateOnlyEncoder {
  readonly #target: GPURenderPassEncoder;

  constructor(target: DrawEncoder) {
    this.#target = target as GPURenderPassEncoder;
  }

  setPipeline(pipeline: GPURenderPipeline): void {
    this.#target.setPipeline(pipeline);
  }

  setBindGroup(index: number, group: GPUBindGroup): void {
    this.#target.setBindGroup(index, group);
  }

  setIndexBuffer(buffer: GPUBuffer, format: GPUIndexFormat): void {
    this.#target.setIndexBuffer(buffer, format);
  }

  setVertexBuffer(slot: number, buffer: GPUBuffer): void {
    this.#target.setVertexBuffer(slot, buffer);
  }

  setStencilReference(reference: number): void {
    this.#target.setStencilReference(reference);
  }

  /** A bundle has none. */
  setBlendConstant(color: GPUColor): void {
    this.#target.setBlendConstant?.(color);
  }

  draw(): void {}

  drawIndexed(): void {}
}

/** The caller counts the draws that are made in the end. */
const UNCOUNTED = { update: (): void => {} };

/** Sets all that three.js would for a draw, with this pipeline, and draws nothing. */
export function setStateOnly(
  stock: StockDraw,
  args: DrawArguments,
  pipeline: GPURenderPipeline,
): void {
  const [renderObject, , pass, , bindings, buffers, range, encoder, state, cameraSlot] = args;
  const target = new StateOnlyEncoder(encoder) as unknown as DrawEncoder;
  stock(
    renderObject,
    UNCOUNTED,
    pass,
    pipeline,
    bindings,
    buffers,
    range,
    target,
    state,
    cameraSlot,
  );
}

/** The same for a pulled draw, and returns the encoder. The caller then sets the pipeline's own vertex slot and bind group. */
export function setDrawState(
  stock: StockDraw,
  args: DrawArguments,
  own: PullingPipeline,
): DrawEncoder {
  const [, , , , , buffers, , encoder, passState] = args;
  const state = passState as Inside<'PassState'>;
  // It then skips the buffers that are pulled.
  for (const { slot } of own.pulled) state.attributes[slot] = buffers[slot];
  setStateOnly(stock, args, own.pipeline);
  for (const { slot } of own.pulled) state.attributes[slot] = undefined;
  state.attributes[own.idSlot] = undefined;
  state.bindingGroups[own.group] = undefined;
  return encoder;
}
