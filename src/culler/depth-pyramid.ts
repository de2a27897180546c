import source from '../../shaders/culler/build-pyramid.wgsl?kernel';
import type { BufferSlice } from '../gpu/buffers.js';
import { shaderOf } from '../gpu/shader.js';
import type { Recording } from '../gpu/recording.js';

const { kernels, structs } = shaderOf(source);

export const pyramidKernels = Object.values(kernels);

/** A finer base would cost more than the few more instances that it could hide. */
const BASE_TEXELS = 512;
const MAX_BASE_SHIFT = 2;
/** The same numbers as in the shaders. */
const TILE = 8;
const TILE_LEVELS = 4;

export type Level = Readonly<Record<'first' | 'width' | 'height' | 'shift', number>>;

export interface Pyramid {
  readonly texels: BufferSlice;
  readonly levels: readonly Level[];
  /** The levels, as the shaders take them. */
  readonly table: BufferSlice;
}

/** The levels for a texture, down to one texel. Sizes round up, so no pixel is left out. */
function levelsFor({ width, height }: GPUTexture, start: number): Level[] {
  const levels: Level[] = [];
  let shift = 0;
  while (shift < MAX_BASE_SHIFT && Math.max(width, height) > BASE_TEXELS << shift) shift++;
  for (let first = start, texels = 0; texels !== 1; shift++, first += texels) {
    const level = {
      first,
      width: Math.ceil(width / 2 ** shift),
      height: Math.ceil(height / 2 ** shift),
      shift,
    };
    levels.push(level);
    texels = level.width * level.height;
  }
  return levels;
}

/** A view is kept with its texture, so that its bind group lasts too. */
const views = new WeakMap<GPUTexture, GPUTextureView>();

/** Compatibility mode fixes this when the texture is made. */
export function viewDimensionOf(texture: GPUTexture): GPUTextureViewDimension {
  const { textureBindingViewDimension: fixed } = texture as GPUTexture & {
    textureBindingViewDimension?: GPUTextureViewDimension;
  };
  return fixed ?? (texture.depthOrArrayLayers > 1 ? '2d-array' : '2d');
}

/** Builds the pyramid of a depth texture in the recording's scratch memory, from word `start` on. */
export function recordPyramid(
  recording: Recording,
  texture: GPUTexture,
  reversed: boolean,
  { start = 0, layer = 0 } = {},
): Pyramid {
  const levels = levelsFor(texture, start);
  const end = levels.at(-1)!.first + 1;
  const pyramid = recording.scratch((end + levels.length) * 4);
  const dimension = viewDimensionOf(texture);
  const view =
    views.get(texture) ??
    texture.createView({ label: 'webgpu-cull depth', aspect: 'depth-only', dimension });
  views.set(texture, view);
  const table = recording.params(structs.Levels, {
    ...levels[0],
    count: levels.length,
    first_start: end,
    is_reversed: reversed,
  });
  const [{ width, height }] = levels;
  const resources = { pyramid, levels: table, depth: view, depth_samples: view };
  const tiles = [Math.ceil(width / TILE) * TILE * TILE, Math.ceil(height / TILE)] as const;
  if (dimension === '2d-array') {
    const layered = { depth_layers: view, layer: recording.word(layer) };
    recording.dispatch(kernels.reduce_layer, tiles, resources, layered);
  } else if (texture.sampleCount > 1) recording.dispatch(kernels.reduce_samples, tiles, resources);
  else recording.dispatch(kernels.reduce_depth, tiles, resources);
  if (levels.length > TILE_LEVELS) recording.dispatch(kernels.reduce_levels, 1, resources);
  return { texels: pyramid, levels, table };
}
