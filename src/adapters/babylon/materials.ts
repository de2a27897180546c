// What a draw's shader and state let culling do without changing the picture.

import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Effect } from '@babylonjs/core/Materials/effect.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Traits } from '../core/engine.js';
import { internals } from './internals.js';
import { placesPlainly } from './plain-shader.js';

/** A draw of thin instances, as any of the engine's renderers makes it. */
export interface ThinDraw {
  readonly mesh: Mesh;
  readonly subMesh: SubMesh;
  readonly effect: Effect;
  readonly fillMode: number;
}

/** The background's shader is not among them, as it leaves out the mesh's own matrix. */
const MATERIAL_SHADERS = new Set(['default', 'pbr', 'openpbr']);
/** Those of the engine's renderers, which take no plugins. An outline's width is added to the bounds. */
const PASS_SHADERS = new Set([
  'shadowMap',
  'depth',
  'geometry',
  'glowMapGeneration',
  'selection',
  'outline',
  'volumetricLightScatteringPass',
]);
/** The frustum is widened for this one. */
const JITTER_PLUGIN = 'TAAJitterMaterialPlugin';
/** Less, greater, and each with equal. */
const ORDERING_TESTS = new Set([513, 515, 516, 518]);
/** Lists, strips and fans. */
const TRIANGLE_FILL_MODES = new Set([0, 7, 8]);

interface Reading {
  readonly isShadow: boolean;
  readonly movesVertices: boolean;
  readonly readsIndex: boolean;
  readonly writesDepth: boolean;
}

const readings = new WeakMap<Effect, Reading>();

function pluginsOf(material: Material | null): readonly MaterialPluginBase[] {
  const manager = material?.pluginManager;
  return manager ? internals.open('PluginManager', manager)._activePlugins : [];
}

const hasVertexCode = (plugin: MaterialPluginBase, { shaderLanguage }: Material): boolean =>
  plugin.getClassName() !== JITTER_PLUGIN &&
  Object.values(plugin.getCustomCode('vertex', shaderLanguage) ?? {}).some(Boolean);

/** Materials with other plugins have other effects, so one reading serves all that share it. */
export function readingOf({ effect, subMesh }: ThinDraw): Reading {
  const material = subMesh.getMaterial();
  const plugins = pluginsOf(material);
  let reading = readings.get(effect);
  if (reading) return reading;
  const name = typeof effect.name === 'string' ? effect.name : '';
  const isStock = MATERIAL_SHADERS.has(name)
    ? !plugins.some((plugin) => hasVertexCode(plugin, material!))
    : PASS_SHADERS.has(name);
  // The engine declares the index in every shader, and may hand it from one struct to another.
  const vertexCode = effect.vertexSourceCode.replace(
    /\w+\.instanceIndex = \w+_\.instanceIndex;/,
    '',
  );
  reading = {
    isShadow: effect.defines.includes('#define SM_'),
    // Logarithmic depth draws past the near and far planes.
    movesVertices:
      !isStock || !placesPlainly(vertexCode) || effect.defines.includes('#define LOGARITHMICDEPTH'),
    readsIndex: /\.\s*instanceIndex\b|gl_Instance/.test(vertexCode),
    writesDepth: /frag_depth|gl_FragDepth/.test(effect.fragmentSourceCode),
  };
  readings.set(effect, reading);
  return reading;
}

/** Whether it can be drawn twice, and before or after others, for the same picture. */
export function isPlainSolid(subMesh: SubMesh): boolean {
  const material = subMesh.getMaterial();
  const mesh = subMesh.getRenderingMesh();
  if (!material) return true;
  const { disableDepthWrite, disableColorWrite, depthFunction, stencil } = material;
  const hasOwnState = disableDepthWrite || disableColorWrite || depthFunction || stencil.enabled;
  const hasExtras = mesh.renderOutline || mesh.renderOverlay || mesh.occlusionType;
  return !hasOwnState && !hasExtras && !internals.open('Mesh', mesh)._runsCodeOnDraw();
}

/** Call it when the engine's state is set for the draw. */
export function traitsOf(engine: WebGPUEngine, draw: ThinDraw): Traits {
  const { mesh, subMesh, fillMode } = draw;
  const reading = readingOf(draw);
  const material = subMesh.getMaterial();
  const testsDepth =
    engine.getDepthBuffer() && ORDERING_TESTS.has(engine.getDepthFunction() ?? 515);
  const isOrderFree =
    testsDepth &&
    engine.getDepthWrite() &&
    engine.getAlphaMode() <= 0 &&
    !material?.stencil.enabled;
  const hasOwnDepth = reading.writesDepth || material?.zOffset || material?.zOffsetUnits;
  const isAnimated = mesh.skeleton ?? mesh.morphTargetManager ?? mesh.bakedVertexAnimationManager;
  return {
    movesVertices: reading.movesVertices || Boolean(isAnimated),
    readsIndex: reading.readsIndex,
    canBeOccluded:
      isOrderFree && !hasOwnDepth && TRIANGLE_FILL_MODES.has(fillMode) && isPlainSolid(subMesh),
  };
}
