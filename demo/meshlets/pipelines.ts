import { createFrustumGuide, createPipeline, SHARED_CODE } from '../render/program.js';
import { VERTEX_NUMBERS } from '../scene/geometry.js';
import garden from './garden.wgsl?raw';
import glass from './glass.wgsl?raw';
import meshlets from './meshlets.wgsl?raw';

export const TINT_BYTES = 16;

export interface Pipelines {
  readonly layout: GPUBindGroupLayout;
  readonly drawFrustum: (pass: GPURenderPassEncoder) => void;
  readonly render: Record<
    'subject' | 'observer' | 'dropped' | 'ground' | 'glass',
    GPURenderPipeline
  >;
}

function oneAttribute(
  shaderLocation: number,
  format: GPUVertexFormat,
  arrayStride: number,
  stepMode: GPUVertexStepMode,
): GPUVertexBufferLayout {
  return { arrayStride, stepMode, attributes: [{ shaderLocation, offset: 0, format }] };
}

export function createPipelines(device: GPUDevice, sampleCount: number): Pipelines {
  const { VERTEX, FRAGMENT } = GPUShaderStage;
  const module = device.createShaderModule({
    code: [SHARED_CODE, garden, meshlets, glass].join('\n'),
  });
  const table = { type: 'read-only-storage' } as const;
  const layout = device.createBindGroupLayout({
    entries: [
      ...[0, 1].map((binding) => ({ binding, visibility: VERTEX | FRAGMENT, buffer: {} })),
      ...[2, 3, 4, 5].map((binding) => ({ binding, visibility: VERTEX, buffer: table })),
    ],
  });
  const program = { device, module, sampleCount, layouts: [layout] };
  const forMeshlets = (fragment: string, cullMode: GPUCullMode): GPURenderPipeline =>
    createPipeline(program, {
      vertex: 'meshlet_vertex',
      fragment,
      buffers: [oneAttribute(0, 'uint32x2', 8, 'instance')],
      primitive: { cullMode },
    });

  return {
    layout,
    drawFrustum: createFrustumGuide(program),
    render: {
      subject: forMeshlets('meshlet_fragment', 'back'),
      observer: forMeshlets('meshlet_fragment', 'none'),
      dropped: forMeshlets('dropped_fragment', 'back'),
      ground: createPipeline(program, {
        vertex: 'backdrop_vertex',
        fragment: 'ground_fragment',
        isBlended: true,
      }),
      glass: createPipeline(program, {
        vertex: 'glass_vertex',
        fragment: 'glass_fragment',
        buffers: [
          oneAttribute(0, 'float32x3', VERTEX_NUMBERS * 4, 'vertex'),
          oneAttribute(1, 'uint32', 4, 'instance'),
          oneAttribute(2, 'float32x4', TINT_BYTES, 'instance'),
        ],
        primitive: { cullMode: 'back' },
        isBlended: true,
      }),
    },
  };
}
