import { InstancedMesh, type Mesh } from 'three/webgpu';

/** Ranges wait while the mesh is off screen, so their number needs a bound. */
const MAX_RANGES = 256;

/** Ordinary meshes that are alike, and the mesh that draws them all. */
export class Kind {
  readonly flags: number;
  members: Mesh[] = [];
  /** It is in no scene. */
  mesh?: InstancedMesh;
  isDrawn = false;

  constructor(flags: number) {
    this.flags = flags;
  }

  /** Has the mesh hold the members' matrices. */
  fill(): InstancedMesh {
    const { members } = this;
    const [{ geometry, material, layers, castShadow, receiveShadow, name }] = members;
    if (!this.mesh || this.mesh.instanceMatrix.count < members.length) {
      const room = Math.ceil(members.length * (this.mesh ? 1.5 : 1));
      this.mesh?.dispose();
      this.mesh = Object.assign(new InstancedMesh(geometry, material, room), {
        castShadow,
        receiveShadow,
        name,
      });
      this.mesh.layers.mask = layers.mask;
    }
    // three.js draws those at one depth in this order.
    if (members.some((member, at) => at > 0 && member.id < members[at - 1].id))
      members.sort((a, b) => a.id - b.id);
    for (const index of this.moved()) this.take(index);
    this.mesh.count = members.length;
    return this.mesh;
  }

  /** The members that are not where the mesh has them. */
  moved(): number[] {
    const { array } = this.mesh!.instanceMatrix;
    const indices: number[] = [];
    this.members.forEach(({ matrixWorld: { elements } }, index) => {
      let same = 0;
      while (same < 15 && array[16 * index + same] === Math.fround(elements[same])) same++;
      if (same < 15) indices.push(index);
    });
    return indices;
  }

  /** Copies a member's matrix, and has three.js upload it. */
  take(index: number): void {
    const { instanceMatrix } = this.mesh!;
    const { array, updateRanges } = instanceMatrix;
    array.set(this.members[index].matrixWorld.elements, 16 * index);
    if (updateRanges.length < MAX_RANGES) instanceMatrix.addUpdateRange(16 * index, 16);
    else Object.assign(updateRanges[0], { start: 0, count: array.length });
    instanceMatrix.needsUpdate = true;
  }
}
