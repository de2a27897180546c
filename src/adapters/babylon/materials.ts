// What a draw's shader and state let culling do without changing the picture.

import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Effect } from '@babylonjs/core/Materials/effect.js';
import type { Material } from '@babylonjs/core/Materials/material.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Traits } from '../gather/engine.js';
import { activePluginsOf, type Drawing, hasRenderHooks } from './internals.js';

const MATERIAL_SHADERS = new Set(['default', 'pbr', 'openpbr', 'background']);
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

const hasVertexCode = (material: Material): boolean =>
  activePluginsOf(material).some(
    (plugin) =>
      plugin.getClassName() !== JITTER_PLUGIN &&
      Object.values(plugin.getCustomCode('vertex', material.shaderLanguage) ?? {}).some(Boolean),
  );

/** Materials with other plugins have other effects, so one reading serves all that share it. */
export function readingOf({ effect, subMesh }: Drawing): Reading {
  let reading = readings.get(effect);
  if (reading) return reading;
  const [name, material] = [
    typeof effect.name === 'string' ? effect.name : '',
    subMesh.getMaterial(),
  ];
  const isStock = MATERIAL_SHADERS.has(name)
    ? !material || !hasVertexCode(material)
    : PASS_SHADERS.has(name);
  // The engine declares the index in every shader, and may hand it from one struct to another.
  const vertexCode = effect.vertexSourceCode.replace(
    /\w+\.instanceIndex = \w+_\.instanceIndex;/,
    '',
  );
  reading = {
    isShadow: effect.defines.includes('#define SM_'),
    // Logarithmic depth draws past the near and far planes.
    movesVertices: !isStock || effect.defines.includes('#define LOGARITHMICDEPTH'),
    readsIndex: /\.\s*instanceIndex\b|gl_Instance/.test(vertexCode),
    writesDepth: /frag_depth|gl_FragDepth/.test(effect.fragmentSourceCode),
  };
  readings.set(effect, reading);
  return reading;
}

/** Whether it can be drawn twice, and before or after others, for the same picture. */
export function isPlainSolid(subMesh: SubMesh): boolean {
  const [material, mesh] = [subMesh.getMaterial(), subMesh.getRenderingMesh()];
  if (!material) return true;
  const { disableDepthWrite, disableColorWrite, depthFunction, stencil } = material;
  const hasOwnState = disableDepthWrite || disableColorWrite || depthFunction || stencil.enabled;
  const hasExtras = mesh.renderOutline || mesh.renderOverlay || mesh.occlusionType;
  return !hasOwnState && !hasExtras && !hasRenderHooks(mesh);
}

/** Call it when the engine's state is set for the draw. */
export function traitsOf(engine: WebGPUEngine, drawing: Drawing): Traits {
  const [{ mesh, subMesh, fillMode }, reading] = [drawing, readingOf(drawing)];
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
    isOrderFree,
    canBeOccluded:
      isOrderFree && !hasOwnDepth && TRIANGLE_FILL_MODES.has(fillMode) && isPlainSolid(subMesh),
  };
}
