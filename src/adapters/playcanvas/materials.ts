// What a draw's shader and state let culling do without changing the picture.

import type { AppBase, BlendState, DepthState, MeshInstance } from 'playcanvas';
import type { Traits } from '../gather/engine.js';
import { type Primitive, type ShaderSource, stateOf } from './internals.js';
import { MATRIX_COLUMNS } from './meshes.js';

/** The engine's functions that take a vertex to the screen. */
const PLACING_STEPS = ['getModelMatrix', 'getLocalPosition', 'evalWorldPosition', 'getPosition'];
const PLAIN_CALLS = new Set([...PLACING_STEPS, 'mat4x4f', 'vec4f']);
const [LESS, LESS_EQUAL] = [1, 3];
/** Strips and fans come after it. */
const TRIANGLES = 4;

/**
 * Whether a vertex goes through the instance's matrix, the entity's and the camera's, and nothing else.
 * Any chunk can be replaced, for one material or for all, so only the finished text can tell.
 */
function placesPlainly({ vshader, attributes = {} }: ShaderSource): boolean {
  const bodies = PLACING_STEPS.map(
    (name) => new RegExp(`fn ${name}\\([^{]*\\{([^}]*)`).exec(vshader)?.[1],
  );
  if (bodies.includes(undefined)) return false;
  const code = bodies.join(';');
  const found = (pattern: RegExp): string[] =>
    Array.from(code.matchAll(pattern), ([, first]) => first);
  const columns = found(/mat4x4f\(([^)]*)\)/g)
    .join()
    .split(',')
    .map((name) => name.trim());
  const inputs = ['vertex_position', ...columns].join('|');
  return (
    columns.map((name) => attributes[name]).join() === MATRIX_COLUMNS.join() &&
    found(/uniform\.(\w+)\s*\*/g).join() === 'matrix_model,matrix_viewProjection' &&
    found(/([-+*/%{[&]|\b\d[\w.]*)/g)
      .sort()
      .join(' ') === '* * * 1.0' &&
    found(/(\w+)\s*\(/g).every((name) => PLAIN_CALLS.has(name)) &&
    found(/\.(\w+)/g).every((member) => /^(0|xyz|matrix_\w+)$/.test(member)) &&
    !new RegExp(`\\b(${inputs})\\b[\\w.[\\]]*\\s*[-+*/]?=[^=]`).test(vshader) &&
    vshader
      .match(/\boutput\.position\b[^;]*/g)
      ?.join()
      .replace(/\s/g, '') === 'output.position=getPosition()'
  );
}

const readings = new WeakMap<
  ShaderSource,
  { isPlain: boolean; readsIndex: boolean; writesDepth: boolean }
>();

function readingOf(source: ShaderSource): NonNullable<ReturnType<typeof readings.get>> {
  if (!readings.has(source)) {
    readings.set(source, {
      isPlain: placesPlainly(source),
      readsIndex: /instance_?index|gl_Instance/i.test(source.vshader),
      writesDepth: /frag_?depth/i.test(source.fshader),
    });
  }
  return readings.get(source)!;
}

const isOrderFree = (
  { blend }: Readonly<BlendState>,
  { write, func }: Readonly<DepthState>,
): boolean => !blend && write && (func === LESS || func === LESS_EQUAL);

/** Whether it can be drawn before or after others for the same picture. */
export function isPlainSolid({ material, stencilFront, stencilBack }: MeshInstance): boolean {
  if (!material) return true;
  const { redWrite, greenWrite, blueWrite, blendState, depthState } = material;
  const hasStencil = stencilFront ?? stencilBack ?? material.stencilFront ?? material.stencilBack;
  return isOrderFree(blendState, depthState) && redWrite && greenWrite && blueWrite && !hasStencil;
}

/** Call it when the device's state is set for the draw. */
export function traitsOf(app: AppBase, instance: MeshInstance, { type }: Primitive): Traits {
  const { shader, blendState, depthState, stencilEnabled } = stateOf(app);
  const { isPlain, readsIndex, writesDepth } = readingOf(shader.definition);
  const hasOwnDepth = writesDepth || depthState.depthBias || depthState.depthBiasSlope;
  return {
    movesVertices: !isPlain,
    readsIndex,
    isOrderFree: isOrderFree(blendState, depthState) && !stencilEnabled,
    canBeOccluded: !hasOwnDepth && type >= TRIANGLES && isPlainSolid(instance),
  };
}
