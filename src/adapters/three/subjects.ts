import type { BatchedMesh, InstancedMesh, Mesh, Object3D, WebGPURenderer } from 'three/webgpu';
import { originNear } from '../core/lens.js';
import { Pool } from '../core/pool.js';
import { BatchedSubject } from './batched-subject.js';
import { InstancedSubject } from './instanced-subject.js';
import { deviceOf } from './internals.js';
import type { MeshCullOptions } from './settings.js';
import type { Moment, Subject } from './subject.js';
import { Uploads } from './uploads.js';

/** A mesh that no scan has found for this many frames gives up its memory. */
const KEPT_FRAMES = 300;

function isWithin(object: Object3D, scene: Object3D | undefined): boolean {
  let at: Object3D | null = object;
  while (at && at !== scene) at = at.parent;
  return at !== null;
}

/** The meshes that a renderer culls. Their pool is there only while there are any. */
export class Subjects {
  pool?: Pool;
  frame = 0;
  readonly uploads: Uploads;
  readonly #renderer: WebGPURenderer;
  readonly #byObject = new Map<Object3D, Subject>();
  /** Those that were met when no edit could be made. */
  readonly #waiting = new Map<Subject, Moment>();
  readonly #leaving = new Set<Object3D>();
  readonly #onDispose: (event: { target: Object3D }) => void;

  constructor(renderer: WebGPURenderer, onDispose: (object: Object3D) => void) {
    this.#renderer = renderer;
    this.uploads = new Uploads(renderer);
    this.#onDispose = ({ target }) => onDispose(target);
  }

  get(object: Object3D): Subject | undefined {
    return this.#byObject.get(object);
  }

  /** Notes that a scan has found a mesh. */
  meet(mesh: Mesh, options: MeshCullOptions, isOwn: boolean): Subject {
    const subject = this.#byObject.get(mesh) ?? this.#add(mesh, isOwn);
    if (this.#leaving.size > 0) this.#leaving.delete(mesh);
    subject.options = options;
    subject.frame = this.frame;
    return subject;
  }

  follow(subjects: readonly Subject[], moment: Moment): void {
    let newIds = 0;
    for (const subject of subjects)
      if (!subject.crowd && subject.isReady === undefined) newIds += subject.length;
    if (newIds > 0 && moment.mayEdit) this.pool!.expect(newIds);
    for (const subject of subjects) {
      subject.follow(moment);
      if (!moment.mayEdit && !subject.isReady) this.#waiting.set(subject, moment);
    }
  }

  /** They go at the next `tidy`, with all that have left their scenes. */
  dismiss(isLeaving: (subject: Subject) => boolean): void {
    for (const [object, subject] of this.#byObject) {
      const isDetached = subject.scene !== undefined && !isWithin(object, subject.scene);
      if (isLeaving(subject) || (isDetached && !subject.standsForOthers)) this.#leaving.add(object);
    }
  }

  /** Call it after each frame that had subjects, or could have had. */
  age(): void {
    this.pool?.movers.age();
    if (++this.frame % KEPT_FRAMES > 0) return;
    for (const [object, subject] of this.#byObject) {
      if (this.frame - subject.frame > KEPT_FRAMES) this.#leaving.add(object);
      else if (!subject.crowd?.isMoving) subject.mirrors.trim(false);
    }
  }

  /** Call it when no render is under way. */
  tidy(): void {
    for (const object of this.#leaving) {
      const subject = this.#byObject.get(object)!;
      object.removeEventListener('dispose', this.#onDispose);
      subject.destroy();
      this.#byObject.delete(object);
      this.#waiting.delete(subject);
    }
    this.#leaving.clear();
    for (const [subject, moment] of this.#waiting) subject.follow({ ...moment, mayEdit: true });
    this.#waiting.clear();
    if (this.#byObject.size > 0) return this.pool!.tidy();
    this.pool?.destroy();
    this.pool = undefined;
  }

  #add(mesh: Mesh, isOwn: boolean): Subject {
    const pool = (this.pool ??= new Pool(
      deviceOf(this.#renderer),
      originNear(mesh.matrixWorld.elements),
    ));
    const subject =
      'isBatchedMesh' in mesh
        ? new BatchedSubject(mesh as BatchedMesh, pool, this.uploads)
        : Object.assign(new InstancedSubject(mesh as InstancedMesh, pool, this.uploads), { isOwn });
    this.#byObject.set(mesh, subject);
    mesh.addEventListener('dispose', this.#onDispose);
    return subject;
  }
}
