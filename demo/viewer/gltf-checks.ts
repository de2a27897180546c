// Faults that `GLTFLoader` would meet late, without naming the cause, or never.

import { countText } from '../ui/page.js';
import { FileError, quoted } from './files.js';

export const MAX_BYTES = 2 ** 30;
export const MAX_MESHES = 100_000;
export const MAX_NODES = 500_000;
/** Triangles, line segments and points. */
export const MAX_PRIMITIVES = 100_000_000;
const GLB_MAGIC = 'glTF';
const GLB_HEADER_BYTES = 12;
const ALPHA_MODES = ['OPAQUE', 'MASK', 'BLEND'];
const COMPONENTS: Partial<Record<string, number>> = { VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

/** The parts of a glTF that are looked at. */
export interface GltfJson {
  readonly accessors?: readonly { count: number; type: string; min?: unknown[]; max?: unknown[] }[];
  readonly buffers?: { uri?: string; byteLength: number }[];
  readonly images?: { uri?: string; name?: string }[];
  readonly textures?: readonly { name?: string }[];
  readonly materials?: readonly { alphaMode?: string }[];
  readonly meshes?: readonly { primitives: readonly { targets?: readonly object[] }[] }[];
  readonly nodes?: readonly { mesh?: number; children?: number[] }[];
  readonly extensionsRequired?: readonly string[];
}

export const megabytes = (bytes: number): string => `${countText(Math.ceil(bytes / 2 ** 20))} MB`;

export function checkSize(bytes: number): void {
  if (bytes <= MAX_BYTES) return;
  throw new FileError(
    `It is too large: it has ${megabytes(bytes)}, and the limit is ${megabytes(MAX_BYTES)}.`,
  );
}

/** Looks only at how it starts, so that a wrong file is not read whole. */
export async function checkStart(file: File): Promise<void> {
  const start = await file.slice(0, 256).arrayBuffer();
  const text = new TextDecoder().decode(start);
  if (file.size === 0) throw new FileError('It is empty.');
  if (text.startsWith('version https://git-lfs'))
    throw new FileError('It is only a Git LFS pointer. Run “git lfs pull” to get the model.');
  if (text.trimStart().startsWith('<'))
    throw new FileError('It is a web page or XML, and no glTF. Download the raw file.');
  if (text.trimStart().startsWith('{') && !text.includes('\0')) return;
  if (!text.startsWith(GLB_MAGIC))
    throw new FileError('It is neither binary glTF nor JSON in UTF-8. Export it as glTF 2.0.');
  const stated = file.size < GLB_HEADER_BYTES ? Infinity : new DataView(start).getUint32(8, true);
  if (stated > file.size)
    throw new FileError('It has been cut short. Download or export it again.');
}

/** The loader would wait for such a node for ever. */
function hasRing(nodes: NonNullable<GltfJson['nodes']>): boolean {
  const parents = new Uint32Array(nodes.length);
  for (const { children = [] } of nodes) for (const child of children) parents[child]++;
  const reached = [...nodes.keys()].filter((index) => parents[index] === 0);
  for (const index of reached)
    for (const child of nodes[index].children ?? [])
      if (--parents[child] === 0) reached.push(child);
  return reached.length < nodes.length;
}

export function checkContents(
  { accessors = [], materials = [], meshes = [], nodes = [], extensionsRequired = [] }: GltfJson,
  isSupported: (extension: string) => boolean,
  { maxBufferSize, maxTextureArrayLayers }: GPUSupportedLimits,
): void {
  // Without a material's extension, the shape is still right.
  const lacked = extensionsRequired.filter(
    (name) => !isSupported(name) && !name.includes('_materials_'),
  );
  if (lacked.length > 0)
    throw new FileError(`It needs ${quoted(lacked)}, which three.js does not support.`);
  for (const { alphaMode } of materials)
    if (alphaMode && !ALPHA_MODES.includes(alphaMode))
      throw new FileError(
        `A material has the alphaMode ${quoted([alphaMode])}. Use OPAQUE, MASK or BLEND.`,
      );
  if (hasRing(nodes)) throw new FileError('One of its nodes is its own ancestor.');
  checkCount(nodes.filter(({ mesh }) => mesh !== undefined).length, MAX_MESHES, 'meshes');
  checkCount(nodes.length, MAX_NODES, 'nodes');
  for (const { targets = [] } of meshes.flatMap(({ primitives }) => primitives))
    checkCount(targets.length, maxTextureArrayLayers, 'morph targets in one mesh');
  const sizes = accessors.map(({ count, type }) => 4 * count * (COMPONENTS[type] ?? 1));
  const largest = sizes.reduce((most, size) => Math.max(most, size), 0);
  if (largest > Math.min(maxBufferSize, MAX_BYTES))
    throw new FileError(`It is too large: one of its arrays alone takes ${megabytes(largest)}.`);
}

/** An exporter writes a NaN as `null`, which the loader would take for 0. Without bounds, it measures the vertices. */
export function dropBrokenBounds({ accessors = [] }: GltfJson): void {
  for (const accessor of accessors) {
    const { min = [], max = [] } = accessor;
    if (![min, max].flat().every(Number.isFinite)) accessor.min = undefined;
  }
}

export function checkCount(count: number, limit: number, what: string): void {
  if (count <= limit) return;
  throw new FileError(
    `It is too large: it has ${countText(count)} ${what}, and the limit is ${countText(limit)}.`,
  );
}
