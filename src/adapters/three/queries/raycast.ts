// The first hit of three.js's own `Raycaster`. That tests the triangles of all that the ray passes near, and then sorts.
// Here spheres are sorted first, and triangles are tested only until no nearer hit can remain.

import {
  type Intersection,
  LOD,
  Mesh,
  type Object3D,
  Plane,
  type Raycaster,
  type Sphere,
  Vector3,
} from 'three/webgpu';
import type { CulledScene } from '../culled-scene.js';
import { eachCandidate, type Instances, instancesOf, withSphere } from './instances.js';
import { type Candidates, findCandidates } from './live-boxes.js';
import { SphereEntry } from './sphere-entry.js';

/** Something that the ray may hit. */
interface Target {
  /** No hit on it is nearer. */
  readonly entry: number;
  /** Its place in the order in which `Raycaster` tests, which decides a tie. */
  readonly order: number;
  hits(): Intersection[];
}

/** They meet in the ray itself. */
function planesRound({ ray: { origin, direction }, near, far }: Raycaster): Plane[] {
  const axis = Math.abs(direction.x) < 0.5 ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0);
  const across = axis.cross(direction).normalize();
  const up = across.clone().cross(direction);
  const behind = (normal: Vector3, distance: number): Plane =>
    new Plane(normal, distance - normal.dot(origin));
  const ends = [behind(direction, -near), behind(direction.clone().negate(), far)];
  const sides = [across, across.clone().negate(), up, up.clone().negate()];
  return [...ends, ...sides.map((normal) => behind(normal, 0))];
}

function hitsOf(object: Object3D, raycaster: Raycaster): Intersection[] {
  const hits: Intersection[] = [];
  object.raycast(raycaster, hits);
  return hits;
}

class Search {
  readonly #raycaster: Raycaster;
  readonly #candidates: Candidates;
  readonly #targets: Target[] = [];
  /** Stands for one instance. */
  readonly #single = new Mesh();
  readonly #entry: SphereEntry;

  constructor(raycaster: Raycaster, candidates: Candidates) {
    this.#raycaster = raycaster;
    this.#candidates = candidates;
    this.#entry = new SphereEntry(raycaster);
  }

  visit(object: Object3D): void {
    if (!object.visible) return;
    if (object.layers.test(this.#raycaster.layers) && !this.#add(object)) return;
    for (const child of object.children) this.visit(child);
  }

  nearest(): Intersection | null {
    let best: { hit: Intersection; order: number } | undefined;
    for (const target of this.#targets.sort((a, b) => a.entry - b.entry)) {
      const { entry, order } = target;
      if (best && entry > best.hit.distance) break;
      for (const hit of target.hits()) {
        const gap = hit.distance - (best?.hit.distance ?? Infinity);
        if (gap < 0 || (gap === 0 && order < best!.order)) best = { hit, order };
      }
    }
    return best?.hit ?? null;
  }

  /** Says whether to go on to its children. */
  #add(object: Object3D): boolean {
    // Its own `raycast` would test a level that may be hidden. The one that shows is among its children.
    if (object.raycast === LOD.prototype.raycast) return true;
    const instances = instancesOf(object);
    if (instances && !instances.hasOwnRaycast) this.#addInstances(instances);
    else if (object.raycast === Mesh.prototype.raycast) this.#addMesh(object as Mesh);
    else {
      const hits: Intersection[] = [];
      const goesOn = (object.raycast(this.#raycaster, hits) as unknown) !== false;
      if (hits.length > 0) this.#push(-Infinity, () => hits);
      return goesOn;
    }
    return true;
  }

  #addMesh(mesh: Mesh): void {
    if (mesh.material === undefined) return;
    const entry = this.#entry.of(withSphere(mesh.geometry).boundingSphere!, mesh.matrixWorld);
    if (entry < Infinity) this.#push(entry, () => hitsOf(mesh, this.#raycaster));
  }

  #addInstances(instances: Instances): void {
    const { mesh, matrices } = instances;
    const whole = mesh.boundingSphere?.clone().applyMatrix4(mesh.matrixWorld);
    if (mesh.material === undefined) return;
    if (whole && !this.#raycaster.ray.intersectsSphere(whole)) return;
    const spheres: Sphere[] = [];
    const entryOf = this.#entry.under(mesh.matrixWorld);
    eachCandidate(instances, this.#candidates, (index, shape) => {
      spheres[shape] ??= instances.geometryOf(shape).boundingSphere!.clone();
      const entry = entryOf(spheres[shape], matrices, 16 * index);
      if (entry < Infinity) this.#pushInstance(entry, instances, index, shape);
    });
  }

  #pushInstance(entry: number, instances: Instances, index: number, shape: number): void {
    const { mesh, matrices } = instances;
    const single = this.#single;
    this.#push(entry, () => {
      single.geometry = instances.geometryOf(shape);
      single.material = mesh.material;
      single.matrixWorld.fromArray(matrices, 16 * index).premultiply(mesh.matrixWorld);
      const hits = hitsOf(single, this.#raycaster);
      return hits.map((hit) => Object.assign(hit, instances.nameOf(index), { object: mesh }));
    });
  }

  #push(entry: number, hits: Target['hits']): void {
    this.#targets.push({ entry, order: this.#targets.length, hits });
  }
}

export async function raycast(
  scene: Object3D,
  culled: CulledScene | undefined,
  raycaster: Raycaster,
): Promise<Intersection | null> {
  const search = new Search(raycaster, await findCandidates(culled, planesRound(raycaster)));
  search.visit(scene);
  return search.nearest();
}
