// Why three.js draws an ordinary mesh itself, and the rules that need no more than the mesh.

import {
  type BufferGeometry,
  DynamicDrawUsage,
  LineSegments,
  type Material,
  Mesh,
} from 'three/webgpu';
import { type Refusal, refusal } from '../../core/refusals.js';
import { type Attribute, uploadedOf } from '../bounds.js';
import { hasHooks } from '../lod-stand-ins.js';
import { isListedLast, isOrderFree, isWireframe } from '../materials.js';

/** A mesh or `LineSegments`. */
export type Drawable = Mesh & { readonly isLineSegments?: boolean };

/** A pipeline has 16, and a merged draw takes two. */
const MAX_ATTRIBUTES = 14;

export const LEFT = {
  kind: refusal(
    'it is a sprite, points or a line strip',
    'use a Mesh or LineSegments where one would do',
  ),
  skinned: refusal('it is skinned'),
  morphed: refusal('it has morph targets', 'remove them if they are not used'),
  hooks: refusal(
    'it has a render hook',
    'move the work of onBeforeRender and the like to your frame loop',
  ),
  movedByHook: refusal("another object's render hook changes it", 'change it before the render'),
  ownInstancing: refusal('it is instanced by its geometry or its count', 'use an InstancedMesh'),
  query: refusal('it has an occlusion query', 'unset occlusionTest'),
  ownCulling: refusal('it has its own way to be culled', 'leave that to its geometry'),
  transparent: refusal(
    'it is transparent, and so drawn in order',
    'use alphaTest or alphaHash where they would do',
  ),
  ordered: refusal(
    'its material blends, writes the stencil or ignores depth, and so depends on order',
    'use the default depth, stencil and blending settings',
  ),
  wireframe: refusal('it is a wireframe', 'use LineSegments with a WireframeGeometry'),
  gpuGeometry: refusal('its geometry is written or drawn by the GPU'),
  dynamic: refusal(
    'its geometry is uploaded in every frame',
    'use StaticDrawUsage and needsUpdate',
  ),
  freed: refusal('the arrays of its geometry have been freed', 'keep them'),
  format: refusal(
    'its geometry has half or double floats, or attributes that are too many or too long',
    'use up to 14 attributes of Float32Array or of integers',
  ),
  broken: refusal(
    'its geometry has an index, a range or an attribute that does not fit its vertices',
    'mend the geometry',
  ),
  restless: refusal(
    'it is edited again and again',
    'it is merged within 16 seconds once that stops',
  ),
  coplanar: refusal(
    'it is flat and overlaps another in its plane, so only the order tells which shows',
    'move them apart a little',
  ),
  layered: refusal(
    'its groups overlap, so only their order tells which shows',
    'draw the layers with one material',
  ),
  bundle: refusal(
    'it is in a BundleGroup that is not static, has a LOD or clipping inside, or depends on the order of bundles',
    'use a Group',
  ),
  bundledInstances: refusal('it has instances, and is in a BundleGroup', 'move it out'),
  rare: refusal(
    'too few meshes share its material',
    'share materials, or let them differ only in colour',
  ),
  smallScene: refusal(
    'the scene is too small to gain',
    'none is needed; enabled: true merges it all the same',
  ),
  waiting: refusal(
    'it is new or was edited, and has not been merged yet',
    'await ready(), or render on',
  ),
  asksForObject: refusal(
    'a node of its material or of the render asks for the object, its own material or the index of a vertex',
    'use positionWorld or an attribute instead, and leave highPrecision off',
  ),
  neighbour: refusal(
    'an opaque object that depends on order, or has a hook and is not sorted, is drawn among its kind',
    'give that object a renderOrder of its own, and leave sortObjects on',
  ),
  render: refusal(
    'the render has its own drawing pipeline, render-object function or nodes, or depends on the order of drawing',
    'use those only in passes that need them',
  ),
} satisfies Record<string, Refusal>;

/** What may change at any time. Each mesh in view is asked in each frame. */
export function stateRefusal(object: Drawable): Refusal | undefined {
  const {
    count = 1,
    instanceColor,
    isInstancedMesh,
  } = object as Partial<Record<'instanceColor' | 'isInstancedMesh', unknown> & { count: number }>;
  if (hasHooks(object)) return LEFT.hooks;
  if (count !== 1 || instanceColor || isInstancedMesh) return LEFT.ownInstancing;
  if (object.morphTargetInfluences) return LEFT.morphed;
  return object.occlusionTest ? LEFT.query : undefined;
}

export function objectRefusal(object: Drawable): Refusal | undefined {
  if (!object.isMesh && !object.isLineSegments) return LEFT.kind;
  if (!object.geometry) return LEFT.broken;
  if ('isSkinnedMesh' in object) return LEFT.skinned;
  const stock = (object.isMesh ? Mesh : LineSegments).prototype;
  if ('boundingSphere' in object || object.intersectsFrustum !== stock.intersectsFrustum)
    return LEFT.ownCulling;
  return stateRefusal(object);
}

export function materialRefusal(material: Material): Refusal | undefined {
  if (!isOrderFree(material)) return isListedLast(material) ? LEFT.transparent : LEFT.ordered;
  if ((material as { geometryNode?: unknown }).geometryNode) return LEFT.gpuGeometry;
  return isWireframe(material) ? LEFT.wireframe : undefined;
}

function attributeRefusal(attribute: Attribute, leastCount: number): Refusal | undefined {
  const uploaded = uploadedOf(attribute);
  if ('isInstancedBufferAttribute' in uploaded || 'isInstancedInterleavedBuffer' in uploaded)
    return LEFT.ownInstancing;
  if ('isStorageBufferAttribute' in uploaded) return LEFT.gpuGeometry;
  if (uploaded.usage === DynamicDrawUsage) return LEFT.dynamic;
  if (attribute.count < leastCount) return LEFT.broken;
  return attribute.count > 0 && !uploaded.array?.length ? LEFT.freed : undefined;
}

export function geometryRefusal(geometry: BufferGeometry): Refusal | undefined {
  const { attributes, index, morphAttributes } = geometry;
  const { position } = attributes;
  if ('isInstancedBufferGeometry' in geometry) return LEFT.ownInstancing;
  if (geometry.indirect) return LEFT.gpuGeometry;
  if (Object.keys(morphAttributes).length > 0) return LEFT.morphed;
  if (!position || position.itemSize < 2) return LEFT.broken;
  const all = Object.values(attributes);
  if (all.length > MAX_ATTRIBUTES) return LEFT.format;
  for (const attribute of all) {
    const found = attributeRefusal(attribute, position.count);
    if (found) return found;
  }
  return index ? attributeRefusal(index, 0) : undefined;
}
