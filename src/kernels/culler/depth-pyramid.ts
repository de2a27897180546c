import source from '../../../shaders/kernels/culler/build-pyramid.wgsl?kernel';
import type { Range } from '../../gpu/buffers.js';
import { Kernel } from '../../gpu/kernel.js';
import type { Recording } from '../../gpu/recording.js';
import { Struct } from '../../gpu/structs.js';

const depthKernel = new Kernel(source, 'reduce_depth');
const samplesKernel = new Kernel(source, 'reduce_samples');
const levelKernel = new Kernel(source, 'reduce_level');
export const levelStruct = new Struct(source, 'Level');

/** A finer base would cost more than the few more instances that it could hide. */
const BASE_TEXELS = 512;
const MAX_BASE_SHIFT = 2;

export type Level = Readonly<Record<'first' | 'width' | 'height' | 'shift', number>>;

export interface Pyramid {
  readonly texels: Range;
  readonly levels: readonly Level[];
}

/** The levels for a texture, down to one texel. Sizes round up, so no pixel is left out. */
function levelsFor({ width, height }: GPUTexture): Level[] {
  const levels: Level[] = [];
  let shift = 0;
  while (shift < MAX_BASE_SHIFT && Math.max(width, height) > BASE_TEXELS << shift) shift++;
  for (let first = 0, texels = 0; texels !== 1; shift++, first += texels) {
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

/** Builds the pyramid of a depth texture in the recording's scratch memory. */
export function recordPyramid(
  recording: Recording,
  texture: GPUTexture,
  reversed: boolean,
): Pyramid {
  const levels = levelsFor(texture);
  const pyramid = recording.scratch((levels.at(-1)!.first + 1) * 4);
  const view = texture.createView({ label: 'webgpu-cull depth', aspect: 'depth-only' });
  levels.forEach((level, index) => {
    const pair = recording.upload(levelStruct.pack([level, levels[index - 1] ?? {}]));
    const size = { threads: level.width, rows: level.height };
    if (index > 0)
      return recording.dispatch(levelKernel, { resources: { pyramid, levels: pair }, ...size });
    recording.dispatch(texture.sampleCount > 1 ? samplesKernel : depthKernel, {
      resources: { pyramid, levels: pair, depth: view, depth_samples: view },
      constants: { FOOTPRINT: 2 ** level.shift, SAMPLES: texture.sampleCount, REVERSED: reversed },
      ...size,
    });
  });
  return { texels: pyramid, levels };
}
