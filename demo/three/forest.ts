import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import * as THREE from 'three/webgpu';

const SPACING = 4.5;
/** The ground beyond the last trees. */
const MEADOW = 120;
const HAZE = 0xf0cfa8;
const { seededRandom } = THREE.MathUtils;

const heightAt = (x: number, z: number): number =>
  7 * Math.sin(x / 37) * Math.cos(z / 45) + 2 * Math.sin((x + z) / 19);

function painted(geometry: THREE.BufferGeometry, hex: number): THREE.BufferGeometry {
  const rgb = new THREE.Color(hex).toArray();
  const colors = Float32Array.from(geometry.attributes.position.array, (_, i) => rgb[i % 3]);
  return geometry.setAttribute('color', new THREE.BufferAttribute(colors, 3));
}

/** A fir of stacked cones. Fewer tiers and sides keep about the same outline. */
export function createFir(tiers: number, sides: number): THREE.BufferGeometry {
  const trunk = new THREE.CylinderGeometry(0.15, 0.25, 2, 3, 1, true).translate(0, 0.5, 0);
  const crown = Array.from({ length: tiers }, (_, tier) => {
    const base = tier / (tiers + 1);
    const top = (tier + 2) / (tiers + 1);
    const cone = new THREE.ConeGeometry(1.7 * (1 - base), 5.5 * (top - base), sides);
    return painted(cone.rotateY(tier).translate(0, 1.2 + 2.75 * (base + top), 0), 0xffffff);
  });
  return mergeGeometries([painted(trunk, 0xb05a50), ...crown]);
}

export interface Forest {
  readonly scene: THREE.Scene;
  readonly sun: THREE.DirectionalLight;
  readonly trees: THREE.InstancedMesh<THREE.BufferGeometry, THREE.Material>;
  readonly fog: THREE.Fog;
  /** A fog this deep hides the edge of the ground. */
  readonly fogDepth: number;
  dispose(): void;
}

/** Plain three.js: hills at sunset, and an `InstancedMesh` of trees. */
export function createForest(count: number): Forest {
  const size = SPACING * Math.sqrt(count);
  const material = new THREE.MeshLambertMaterial({ vertexColors: true, flatShading: true });
  const trees = new THREE.InstancedMesh(createFir(5, 9), material, count);
  trees.castShadow = trees.receiveShadow = true;
  const pose = new THREE.Object3D();
  const color = new THREE.Color();
  seededRandom(1);
  for (let id = 0; id < count; id++) {
    const x = (seededRandom() - 0.5) * size;
    const z = (seededRandom() - 0.5) * size;
    pose.position.set(x, heightAt(x, z), z);
    pose.rotation.y = 2 * Math.PI * seededRandom();
    pose.scale.setScalar(0.6 + 0.7 * seededRandom());
    pose.updateMatrix();
    trees.setMatrixAt(id, pose.matrix);
    const hue = seededRandom() < 0.08 ? 0.07 : 0.26;
    const light = hue < 0.1 ? 0.5 : 0.28 + 0.12 * seededRandom();
    color.setHSL(hue + 0.07 * seededRandom(), hue < 0.1 ? 0.7 : 0.42, light, THREE.SRGBColorSpace);
    trees.setColorAt(id, color);
  }

  const cells = Math.ceil((size + 2 * MEADOW) / 8);
  const hills = new THREE.PlaneGeometry(8 * cells, 8 * cells, cells, cells).rotateX(-Math.PI / 2);
  const { position } = hills.attributes;
  for (let i = 0; i < position.count; i++)
    position.setY(i, heightAt(position.getX(i), position.getZ(i)));
  hills.computeVertexNormals();
  const ground = new THREE.Mesh(hills, new THREE.MeshLambertMaterial({ color: 0x8a9450 }));
  ground.receiveShadow = true;

  const sun = new THREE.DirectionalLight(0xffdcae, 4);
  sun.castShadow = true;
  sun.shadow.normalBias = 0.2;
  Object.assign(sun.shadow.camera, { left: -110, right: 110, bottom: -70, top: 70, far: 400 });

  const scene = new THREE.Scene();
  scene.background = new THREE.Color(HAZE);
  const fog = (scene.fog = new THREE.Fog(HAZE));
  scene.add(ground, trees, sun, sun.target, new THREE.HemisphereLight(0xbcd2ff, 0x4a4028, 1.4));
  const owned = [trees, trees.geometry, material, hills, ground.material, sun];
  const dispose = (): void => owned.forEach((part) => part.dispose());
  return { scene, sun, trees, fog, fogDepth: Math.min(size / 2 + MEADOW, 530), dispose };
}
