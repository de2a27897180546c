// What a material lets culling do without changing the picture.

import {
  LessDepth,
  LessEqualDepth,
  type Material,
  MeshPhysicalNodeMaterial,
  NoBlending,
  NodeMaterial,
  NormalBlending,
  type Object3D,
} from 'three/webgpu';
import type { Traits } from '../core/engine.js';

type AnyMaterial = Material & Partial<MeshPhysicalNodeMaterial>;

export const materialsOf = (material: Material | Material[]): Material[] =>
  Array.isArray(material) ? material.filter(Boolean) : [material];

/** A renderer's `library`, which has the class that draws each of the materials without nodes. */
export interface Library {
  getMaterialNodeClass(type: string): { readonly prototype: object } | null;
}

/** As they are at the import, since a program may patch the class itself. */
const STOCK_STEPS = /* @__PURE__ */ (() => {
  const { setup, setupVertex, setupPosition, setupPositionView, setupModelViewProjection } =
    NodeMaterial.prototype as Record<keyof NodeMaterial, unknown>;
  const physicalSetup: unknown = Reflect.get(MeshPhysicalNodeMaterial.prototype, 'setup');
  return {
    setup,
    physicalSetup,
    setupVertex,
    setupPosition,
    setupPositionView,
    setupModelViewProjection,
  };
})();

/** The version at which each material last had a node that moves vertices. Its shader stays until that rises. */
const movingVersions = new WeakMap<Material, number>();

/** With other steps it may put vertices anywhere, as sprites and wide lines do. Every draw asks, so they are written out. */
function placesAsStock(material: AnyMaterial): boolean {
  const stock = STOCK_STEPS;
  return (
    (material.setup === stock.setup || material.setup === stock.physicalSetup) &&
    material.setupVertex === stock.setupVertex &&
    material.setupPosition === stock.setupPosition &&
    material.setupPositionView === stock.setupPositionView &&
    material.setupModelViewProjection === stock.setupModelViewProjection
  );
}

/** Whether it may draw outside the geometry's bounds. */
export function movesVertices(material: Material, library: Library): boolean {
  const own = material as AnyMaterial;
  const hasMovingNode =
    own.positionNode ??
    own.vertexNode ??
    own.geometryNode ??
    own.castShadowPositionNode ??
    own.contextNode ??
    own.displacementMap;
  if (hasMovingNode) movingVersions.set(material, material.version);
  if (hasMovingNode || movingVersions.get(material) === material.version) return true;
  if (own.isNodeMaterial) return !placesAsStock(own);
  // three.js copies its members to a node material, whose class may be the user's.
  if (
    own.setup ??
    own.setupVertex ??
    own.setupPosition ??
    own.setupPositionView ??
    own.setupModelViewProjection
  )
    return true;
  const drawn = library.getMaterialNodeClass(own.type);
  return !drawn || !placesAsStock(drawn.prototype as AnyMaterial);
}

/** Whether three.js draws it after all that is opaque. */
export function isListedLast(material: Material): boolean {
  const { transparent, transmission = 0, transmissionNode, backdropNode } = material as AnyMaterial;
  return transparent || transmission > 0 || Boolean(transmissionNode ?? backdropNode);
}

/** Whether the nearest surface wins, in whatever order they are drawn. */
export function isOrderFree(material: Material): boolean {
  const { blending, depthTest, depthWrite, depthFunc, colorWrite, stencilWrite } = material;
  if (isListedLast(material) || stencilWrite) return false;
  const replaces = blending === NormalBlending || blending === NoBlending;
  const testsDepth = depthTest && (depthFunc === LessEqualDepth || depthFunc === LessDepth);
  return replaces && testsDepth && depthWrite && colorWrite;
}

/** Whether three.js draws it among the opaque objects, and it shows which came first. */
export const needsOrder = (material: Material): boolean =>
  !isListedLast(material) && !isOrderFree(material);

export const isWireframe = (material: Material | null | undefined): boolean =>
  Boolean((material as AnyMaterial | null | undefined)?.wireframe);

/** Every draw asks, so there is one object for each combination. */
const TRAITS = /* @__PURE__ */ Array.from({ length: 4 }, (_, bits): Traits => ({
  movesVertices: (bits & 1) !== 0,
  canBeOccluded: (bits & 2) !== 0,
  // A draw that pulls gives the shader the instance's own index.
  readsIndex: false,
}));

/** Whether a render's context, or one inside it, puts other nodes in the place of three.js's own. */
export const overridesNodes = (context?: object | null): boolean =>
  setsAny(context, ['overrideNodes']);

/** A node may look a shadow up whatever its object says. */
export const takesShadows = ({ receiveShadow }: Object3D, material: Material): boolean =>
  receiveShadow || 'isNodeMaterial' in material;

/** Whether a surface may look its shadow up elsewhere than where it is drawn. */
export function movesShadowLookUp(material: Material): boolean {
  const { receivedShadowPositionNode, vertexNode, contextNode } = material as NodeMaterial;
  return Boolean(receivedShadowPositionNode ?? vertexNode) || changesShadows(contextNode);
}

export const changesShadows = (context?: object | null): boolean =>
  setsAny(context, ['overrideNodes', 'shadowPositionWorld', 'shadowFilter']);

function setsAny(context: object | null | undefined, names: readonly string[]): boolean {
  if (!context) return false;
  const { value, node } = context as { value?: unknown; node?: object | null };
  return names.some((name) => name in Object(value)) || setsAny(node, names);
}

/** For a render whose own nodes may move anything. */
export const UNKNOWN_TRAITS = /* @__PURE__ */ TRAITS.at(1)!;

export function traitsOf(material: Material, library: Library): Traits {
  const { depthNode, polygonOffset, polygonOffsetFactor, polygonOffsetUnits, wireframe } =
    material as AnyMaterial;
  // What is pushed away from the camera is hidden wherever its box is.
  const comesNearer = polygonOffset && !(polygonOffsetFactor >= 0 && polygonOffsetUnits >= 0);
  const canBeOccluded = isOrderFree(material) && !depthNode && !comesNearer && !wireframe;
  return TRAITS[Number(movesVertices(material, library)) + 2 * Number(canBeOccluded)];
}
