// The part of a model that was clicked.

import {
  DoubleSide,
  type InstancedMesh,
  type Intersection,
  LineBasicMaterial,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  PointsMaterial,
} from 'three/webgpu';

const MOST_NAMES = 3;
/** It shows through what is in front, and so cannot fight a LOD of the part for the same pixels. */
const LOOK = { color: '#ff2bd1', transparent: true, opacity: 0.6, depthTest: false };
const MATERIALS = {
  mesh: new MeshBasicMaterial({ ...LOOK, side: DoubleSide, forceSinglePass: true }),
  line: new LineBasicMaterial(LOOK),
  points: new PointsMaterial(LOOK),
};

/** `GLTFLoader` keeps a node's name as it was written in `userData`, and makes an identifier of `name`. */
export const nameOf = ({ userData, name }: Object3D): string =>
  typeof userData.name === 'string' ? userData.name : name;

/** Such as "Roof, in House 12". */
export function describePart({ object, instanceId }: Intersection): string {
  const names = new Set<string>();
  for (let at: Object3D | null = object; at && names.size < MOST_NAMES; at = at.parent)
    if (nameOf(at) !== '') names.add(nameOf(at));
  const path = [...names].join(', in ') || 'A part with no name';
  return instanceId === undefined ? path : `Instance ${instanceId} of ${path}`;
}

/** A tinted copy of the part, in the world's space. */
export function highlightOf({ object, instanceId }: Intersection): Mesh {
  const { geometry, matrixWorld, isMesh } = object as Mesh;
  const copy = instanceId === undefined ? (object.clone(false) as Mesh) : new Mesh(geometry);
  copy.material = MATERIALS[isMesh ? 'mesh' : 'isPoints' in object ? 'points' : 'line'];
  copy.castShadow = false;
  copy.matrixAutoUpdate = false;
  copy.matrix.identity();
  if (instanceId !== undefined) (object as InstancedMesh).getMatrixAt(instanceId, copy.matrix);
  copy.matrix.premultiply(matrixWorld);
  copy.matrixWorldNeedsUpdate = true;
  return copy;
}
