import frame from './frame.wgsl?raw';
import guides from './guides.wgsl?raw';
import outdoors from './outdoors.wgsl?raw';
import { DEPTH_FORMAT } from './surface.js';

/** What every page's shader module starts with. */
export const SHARED_CODE = [frame, outdoors, guides].join('\n');

const OVER: GPUBlendComponent = { srcFactor: 'one', dstFactor: 'one-minus-src-alpha' };

/** A shader module, and what all of its pipelines have in common. */
export interface Program {
  readonly device: GPUDevice;
  readonly module: GPUShaderModule;
  readonly layouts: GPUBindGroupLayout[];
  readonly sampleCount: number;
}

interface PipelineOptions {
  readonly vertex: string;
  /** Without it, the pipeline only tests depth. */
  readonly fragment?: string;
  readonly buffers?: GPUVertexBufferLayout[];
  readonly primitive?: GPUPrimitiveState;
  /** Lays premultiplied colour over what is there, and writes no depth. */
  readonly isBlended?: boolean;
}

/** A pipeline that draws to a `Surface`. */
export function createPipeline(
  { device, module, layouts, sampleCount }: Program,
  { vertex, fragment, buffers, primitive, isBlended }: PipelineOptions,
): GPURenderPipeline {
  const target = {
    format: navigator.gpu.getPreferredCanvasFormat(),
    blend: isBlended ? { color: OVER, alpha: OVER } : undefined,
  };
  return device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: layouts }),
    vertex: { module, entryPoint: vertex, buffers },
    fragment: fragment ? { module, entryPoint: fragment, targets: [target] } : undefined,
    primitive,
    depthStencil: {
      format: DEPTH_FORMAT,
      // The backdrop lies at the very depth that a pass clears to.
      depthCompare: isBlended ? 'greater-equal' : 'greater',
      depthWriteEnabled: !isBlended && fragment !== undefined,
    },
    multisample: { count: sampleCount },
  });
}

/** Returns a function that draws the subject's frustum, in a pass that has its `Frame` bound. */
export function createFrustumGuide(program: Program): (pass: GPURenderPassEncoder) => void {
  const guide = { fragment: 'guide_fragment', isBlended: true };
  const sides = createPipeline(program, { ...guide, vertex: 'side_vertex' });
  const edges = createPipeline(program, {
    ...guide,
    vertex: 'edge_vertex',
    primitive: { topology: 'line-list' },
  });
  return (pass) => {
    pass.setPipeline(sides);
    pass.draw(12);
    pass.setPipeline(edges);
    pass.draw(16);
  };
}
