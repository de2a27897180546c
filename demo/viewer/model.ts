import {
  Box3,
  type BufferGeometry,
  type InstancedMesh,
  type Material,
  type Mesh,
  type Object3D,
  type Texture,
  type Vector3,
} from 'three/webgpu';

export interface Viewpoint {
  readonly eye: Vector3;
  readonly target: Vector3;
}

/** What the viewer shows. It outlives a device. */
export interface Model {
  readonly name: string;
  readonly root: Object3D;
  readonly bounds: Box3;
  readonly meshCount: number;
  readonly nodeCount: number;
  /** Triangles, line segments and points. */
  readonly primitiveCount: number;
  /** Where each kind of control starts, if the model knows better than its bounds do. */
  readonly views?: Record<'orbit' | 'walk', Viewpoint>;
}

/** Meshes, lines and points. */
export function drawablesOf(root: Object3D): Mesh[] {
  const found: Mesh[] = [];
  root.traverse((object) => {
    if ((object as Partial<Mesh>).geometry) found.push(object as Mesh);
  });
  return found;
}

function primitivesOf(mesh: Mesh): number {
  const { index, attributes } = mesh.geometry;
  const corners = index?.count ?? attributes.position?.count ?? 0;
  const cornersEach = mesh.isMesh ? 3 : 'isLineSegments' in mesh ? 2 : 1;
  return Math.floor(corners / cornersEach) * ((mesh as Partial<InstancedMesh>).count ?? 1);
}

/** One mesh with a NaN must not take the camera with it. */
function boundsOf(meshes: readonly Mesh[]): Box3 {
  const bounds = new Box3();
  const own = new Box3();
  for (const mesh of meshes) {
    own.setFromObject(mesh);
    if ([...own.min, ...own.max].every(Number.isFinite)) bounds.union(own);
  }
  return bounds;
}

export function createModel(name: string, root: Object3D, views?: Model['views']): Model {
  const meshes = drawablesOf(root);
  for (const mesh of meshes) {
    mesh.castShadow = true;
    mesh.receiveShadow = true;
  }
  root.updateMatrixWorld(true);
  const counts = {
    meshCount: meshes.length,
    nodeCount: root.getObjectsByProperty('isObject3D', true).length,
    primitiveCount: meshes.reduce((sum, mesh) => sum + primitivesOf(mesh), 0),
  };
  return { name, root, bounds: boundsOf(meshes), ...counts, views };
}

export function disposeOfModel({ root }: Model): void {
  const meshes = drawablesOf(root);
  const geometries = new Set<BufferGeometry>(meshes.map(({ geometry }) => geometry));
  const materials = new Set<Material>(meshes.flatMap(({ material }) => material));
  const values = [...materials].flatMap((material): unknown[] => Object.values(material));
  const textures = new Set(values.filter((value) => (value as Partial<Texture>)?.isTexture));
  for (const part of [...geometries, ...materials, ...(textures as Set<Texture>)]) part.dispose();
}
