import { centeredBox } from 'webgpu-cull/wgsl';
import { DISTANCE_RANGE, PALETTE } from '../palette.js';
import { BLOCK_PITCH } from '../scene/city.js';
import { MATERIALS, VERTEX_NUMBERS } from '../scene/geometry.js';
import { CHOICES } from '../settings.js';
import backdrop from './backdrop.wgsl?raw';
import common from './common.wgsl?raw';
import instances from './instances.wgsl?raw';
import markDrawn from './mark-drawn.wgsl?raw';
import { createFrustumGuide, createPipeline, SHARED_CODE } from './program.js';

export interface Pipelines {
  readonly drawFrustum: (pass: GPURenderPassEncoder) => void;
  readonly frameLayout: GPUBindGroupLayout;
  readonly drawLayout: GPUBindGroupLayout;
  readonly mark: GPUComputePipeline;
  readonly render: Record<
    'lit' | 'flat' | 'culled' | 'probe' | 'backdrop' | 'beam',
    GPURenderPipeline
  >;
}

const VERTEX_BUFFERS: GPUVertexBufferLayout[] = [
  {
    arrayStride: VERTEX_NUMBERS * 4,
    attributes: [
      { shaderLocation: 0, offset: 0, format: 'float32x3' },
      { shaderLocation: 1, offset: 12, format: 'float32x3' },
      { shaderLocation: 2, offset: 24, format: 'float32' },
    ],
  },
  {
    arrayStride: 4,
    stepMode: 'instance',
    attributes: [{ shaderLocation: 3, offset: 0, format: 'uint32' }],
  },
];

function linearColor(hex: string): string {
  const channels = [1, 3, 5].map((at) => (parseInt(hex.slice(at, at + 2), 16) / 255) ** 2.2);
  return `vec3f(${channels.join(', ')})`;
}

function sharedConstants(): string {
  const constants = [
    ...Object.entries(PALETTE).map(([name, hex]) => [`palette_${name}`, linearColor(hex)]),
    ...Object.entries(MATERIALS).map(([name, value]) => [`material_${name}`, `${value}u`]),
    ...CHOICES.color.map((name, value) => [`color_${name}`, `${value}f`]),
    ['block_pitch', `${BLOCK_PITCH}f`],
    ['distance_range', `${DISTANCE_RANGE}f`],
  ];
  return constants.map(([name, value]) => `const ${name.toUpperCase()} = ${value};`).join('\n');
}

export const RENDER_CODE = [
  centeredBox,
  sharedConstants(),
  SHARED_CODE,
  common,
  instances,
  backdrop,
].join('\n');

export function createPipelines(device: GPUDevice, sampleCount: number): Pipelines {
  const { VERTEX, FRAGMENT } = GPUShaderStage;
  const module = device.createShaderModule({ code: RENDER_CODE });
  const frameLayout = device.createBindGroupLayout({
    entries: [
      { binding: 0, visibility: VERTEX | FRAGMENT, buffer: {} },
      { binding: 1, visibility: VERTEX, buffer: { type: 'read-only-storage' } },
      { binding: 2, visibility: VERTEX, buffer: { type: 'read-only-storage' } },
      { binding: 3, visibility: VERTEX | FRAGMENT, buffer: {} },
    ],
  });
  const drawLayout = device.createBindGroupLayout({
    entries: [{ binding: 0, visibility: VERTEX, buffer: { hasDynamicOffset: true } }],
  });
  const program = { device, module, sampleCount, layouts: [frameLayout] };
  const forInstances = (vertex: string, fragment?: string): GPURenderPipeline =>
    createPipeline(
      { ...program, layouts: [frameLayout, drawLayout] },
      { vertex, fragment, buffers: VERTEX_BUFFERS, primitive: { cullMode: 'back' } },
    );
  const forOverlay = (vertex: string, fragment: string): GPURenderPipeline =>
    createPipeline(program, { vertex, fragment, isBlended: true });

  return {
    drawFrustum: createFrustumGuide(program),
    frameLayout,
    drawLayout,
    mark: device.createComputePipeline({
      layout: 'auto',
      compute: { module: device.createShaderModule({ code: markDrawn }) },
    }),
    render: {
      lit: forInstances('drawn_vertex', 'lit_fragment'),
      flat: forInstances('drawn_vertex', 'flat_fragment'),
      culled: forInstances('culled_vertex', 'flat_fragment'),
      probe: forInstances('drawn_vertex'),
      backdrop: forOverlay('backdrop_vertex', 'backdrop_fragment'),
      beam: forOverlay('beam_vertex', 'guide_fragment'),
    },
  };
}
