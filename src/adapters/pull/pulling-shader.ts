// Rewrites an engine's vertex shader to draw from a list of ids. What it took by instance, it then reads
// from textures at the instance's own index, so any material draws what it would have drawn.

import textureModule from '../../../shaders/adapters/pull/instance-texture.wgsl';
import { codeOf } from '../core/shaders.js';
import { texelBytesFor } from './instance-texture.js';

const ENTRY_POINT = /(@vertex\s+fn\s+\w+\s*\()([^{]*)(\)\s*->\s*\w+\s*\{)/;
const PARAMETER = /^@(location|builtin)\(\s*(\w+)\s*\)\s*(\w+)\s*:\s*(.+)$/s;
const FORMAT = /^(uint|sint|unorm|snorm|float)(8|16|32)(?:x([234]))?$/;

/** One number of an attribute, from the word that holds it. */
function decode(word: string, bit: number, kind: string, bits: number): string {
  if (bits === 32)
    return { float: `bitcast<f32>(${word})`, sint: `bitcast<i32>(${word})` }[kind] ?? word;
  if (kind === 'uint') return `extractBits(${word}, ${bit}u, ${bits}u)`;
  if (kind === 'sint') return `extractBits(bitcast<i32>(${word}), ${bit}u, ${bits}u)`;
  return `unpack${32 / bits}x${bits}${kind}(${word})[${bit / bits}]`;
}

/** The value that a parameter of this type would have been given, or nothing for a packed format. It adds to `loads`. */
function fetchOf(
  { format, offset }: GPUVertexAttribute,
  type: string,
  stride: number,
  texture: string,
  loads: Set<string>,
): string | undefined {
  const [, kind, size, count = '1'] = FORMAT.exec(format) ?? [];
  if (!kind) return undefined;
  const bits = Number(size);
  const texelBytes = texelBytesFor(stride);
  const parts = Array.from({ length: Number(/^vec(\d)/.exec(type)?.[1] ?? 1) }, (_, part) => {
    if (part >= Number(count)) return part === 3 ? '1' : '0';
    const byte = offset + (part * bits) / 8;
    const texel = Math.floor(byte / texelBytes);
    const place = `culled_index * ${stride / texelBytes}u + ${texel}u`;
    loads.add(`let ${texture}_${texel} = culled_texel(${texture}, ${place});`);
    const word = `${texture}_${texel}[${Math.floor((byte % texelBytes) / 4)}]`;
    return decode(word, (byte % 4) * 8, kind, bits);
  });
  return `${type}(${parts.join(', ')})`;
}

/**
 * Bind group `group` has the instance range and then a texture for each of `pulled`, and the id comes in at
 * `idLocation`. It gives nothing for a shader that it cannot read.
 */
export function pullingShader(
  code: string,
  pulled: readonly GPUVertexBufferLayout[],
  group: number,
  idLocation: number,
): string | undefined {
  const entry = ENTRY_POINT.exec(code);
  if (!entry) return undefined;
  const parameters = [`@location(${idLocation}) culled_id : u32`];
  const statements = new Set(['let culled_index = culled_id - culled_range.first_id;']);
  for (const text of entry[2].split(',').map((one) => one.trim())) {
    if (text === '') continue;
    const [, kind, place, name, type] = PARAMETER.exec(text) ?? [];
    if (!kind) return undefined;
    const attributes = pulled.map((layout) =>
      [...layout.attributes].find(({ shaderLocation }) => String(shaderLocation) === place),
    );
    const texture = attributes.findIndex(Boolean);
    if (place === 'instance_index') statements.add(`let ${name} = culled_index;`);
    else if (texture < 0) parameters.push(text);
    else {
      const { arrayStride } = pulled[texture];
      const value = fetchOf(
        attributes[texture]!,
        type,
        arrayStride,
        `culled_texture_${texture}`,
        statements,
      );
      if (!value) return undefined;
      statements.add(`let ${name} = ${value};`);
    }
  }
  const head = `${entry[1]}${parameters.join(', ')}${entry[3]}\n${[...statements].join('\n')}`;
  return [
    code.replace(ENTRY_POINT, () => head),
    codeOf(textureModule),
    `@group(${group}) @binding(0) var<uniform> culled_range: CulledRange;`,
    ...pulled.map(
      (_, index) =>
        `@group(${group}) @binding(${index + 1}) var culled_texture_${index}: texture_2d<u32>;`,
    ),
  ].join('\n');
}
