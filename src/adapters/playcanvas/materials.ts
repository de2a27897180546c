// What a draw's shader and state let culling do without changing the picture.

import type { BlendState, DepthState, MeshInstance } from 'playcanvas';
import type { Traits } from '../core/engine.js';
import { areAlike } from '../core/shapes.js';
import { pointsTo, writesTo } from '../gather/shader-text.js';
import { type Inside, internals, type Primitive } from './internals.js';
import { MATRIX_COLUMNS } from './meshes.js';

/** The engine's functions that take a vertex to the screen. */
const PLACING_STEPS = ['getModelMatrix', 'getLocalPosition', 'evalWorldPosition', 'getPosition'];
const PLAIN_CALLS = new Set([...PLACING_STEPS, 'mat4x4f', 'vec4f']);
const LESS = 1;
const LESS_EQUAL = 3;
/** Strips and fans come after it. */
const TRIANGLES = 4;

/**
 * The inputs that make the instance's matrix, if a vertex goes through that, the entity's and the camera's alone.
 * Any chunk can be replaced, for one material or for all, so only the finished text can tell.
 */
function plainColumnsIn(vshader: string): string[] | undefined {
  const bodies = PLACING_STEPS.map(
    (name) => new RegExp(`fn ${name}\\([^{]*\\{([^}]*)`).exec(vshader)?.[1],
  );
  if (bodies.includes(undefined)) return undefined;
  const code = bodies.join(';');
  const found = (pattern: RegExp): string[] =>
    Array.from(code.matchAll(pattern), ([, first]) => first);
  const columns = found(/mat4x4f\(([^)]*)\)/g)
    .join()
    .split(',')
    .map((name) => name.trim());
  const inputs = ['vertex_position', ...columns].join('|');
  const isPlain =
    found(/uniform\.(\w+)\s*\*/g).join() === 'matrix_model,matrix_viewProjection' &&
    found(/([-+*/%{[&]|\b\d[\w.]*)/g)
      .sort()
      .join(' ') === '* * * 1.0' &&
    found(/(\w+)\s*\(/g).every((name) => PLAIN_CALLS.has(name)) &&
    found(/\.(\w+)/g).every((member) => /^(0|xyz|matrix_\w+)$/.test(member)) &&
    writesTo(inputs, vshader).length === 0 &&
    !pointsTo(`${inputs}|output`, vshader) &&
    !/\boutput\s*=[^=]/.test(vshader) &&
    vshader
      .match(/\boutput\.position\b[^;]*/g)
      ?.join()
      .replace(/\s/g, '') === 'output.position=getPosition()';
  return isPlain ? columns : undefined;
}

interface Reading {
  readonly columns?: readonly string[];
  readonly readsIndex: boolean;
  readonly writesDepth: boolean;
}

const readings = new WeakMap<object, Reading>();

function readingOf(definition: Inside<'ShaderDefinition'>): Reading {
  if (!readings.has(definition)) {
    readings.set(definition, {
      columns: plainColumnsIn(definition.vshader),
      readsIndex: /instance_?index|gl_Instance/i.test(definition.vshader),
      writesDepth: /frag_?depth/i.test(definition.fshader),
    });
  }
  return readings.get(definition)!;
}

function areMatrixColumns(inputs: readonly string[], definition: object): boolean {
  const { attributes } = internals.open('ShaderInputs', definition);
  return areAlike(inputs, MATRIX_COLUMNS, (input, semantic) => attributes[input] === semantic);
}

const isOrderFree = (
  { blend }: Readonly<BlendState>,
  { write, func }: Readonly<DepthState>,
): boolean => !blend && write && (func === LESS || func === LESS_EQUAL);

/** Whether it can be drawn before or after others for the same picture. */
export function isPlainSolid(instance: MeshInstance): boolean {
  const { material } = instance;
  const { stencilFront, stencilBack } = internals.open('MeshInstance', instance);
  if (!material) return true;
  const { redWrite, greenWrite, blueWrite, blendState, depthState } = material;
  const hasStencil = stencilFront ?? stencilBack ?? material.stencilFront ?? material.stencilBack;
  return isOrderFree(blendState, depthState) && redWrite && greenWrite && blueWrite && !hasStencil;
}

/** Call it when the device's state is set for the draw. */
export function traitsOf(
  device: Inside<'Device'>,
  instance: MeshInstance,
  { type }: Primitive,
): Traits {
  const { blendState, depthState, stencilEnabled } = device;
  const { shader } = internals.open('DeviceInDraw', device);
  const { definition } = internals.open('Shader', shader);
  const { columns, readsIndex, writesDepth } = readingOf(
    internals.open('ShaderDefinition', definition),
  );
  const hasOwnDepth = writesDepth || depthState.depthBias || depthState.depthBiasSlope;
  const isSolid = isOrderFree(blendState, depthState) && !stencilEnabled;
  return {
    movesVertices: !columns || !areMatrixColumns(columns, definition),
    readsIndex,
    canBeOccluded: isSolid && !hasOwnDepth && type >= TRIANGLES && isPlainSolid(instance),
  };
}
