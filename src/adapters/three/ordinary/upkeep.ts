import type { Object3D } from 'three/webgpu';
import { MergedStore } from '../../merge/merged-store.js';
import { VertexSelection } from '../../merge/shape.js';
import type { Steps } from '../../../slices.js';
import type { Library } from '../materials.js';
import type { Drawable } from './fitness.js';
import { Looks } from './looks.js';
import { Merger } from './merger.js';
import { makePlan } from './plan.js';
import { cornersOf, Refiner, type RefinerHost } from './refiner.js';
import { type Candidate, Survey } from './survey.js';

/** Such a mesh gains enough from its LODs to be merged in any scene. */
const HEAVY_TRIANGLES = 256;

export interface UpkeepHost extends RefinerHost {
  readonly scene: Object3D;
  readonly library: Library;
  readonly device: GPUDevice;
  isEnabled(mesh: Drawable): boolean | undefined;
}

function isUnder(object: Object3D | null, scene: Object3D): boolean {
  while (object && object !== scene) object = object.parent;
  return object === scene;
}

/** Brings what is merged into line with the scene: it releases, surveys, plans and merges. */
export class Upkeep {
  /** There is one while any mesh is merged. */
  merger?: Merger;
  readonly survey: Survey;
  readonly refiner: Refiner;
  readonly #host: UpkeepHost;
  readonly #looks: Looks;

  constructor(host: UpkeepHost) {
    this.#host = host;
    this.#looks = new Looks(host.library);
    this.refiner = new Refiner(host);
    this.survey = new Survey({
      scene: host.scene,
      mirror: host.mirror,
      isEnabled: (mesh) => host.isEnabled(mesh),
      members: () => this.merger!.members,
      release: (member) => this.merger!.release(member),
    });
  }

  *run(isThorough: boolean): Steps {
    const { mirror } = this.#host;
    const { survey } = this;
    mirror.changes = 0;
    yield* this.#releaseRemoved();
    const candidates = yield* survey.run(isThorough);
    const plan = yield* makePlan(candidates, {
      selection: new VertexSelection(),
      memberCount: this.merger?.members.count ?? 0,
      lookKeyOf: (material) => this.#looks.keyOf(material, mirror.epoch, !isThorough),
      partCountOf: (key) => this.merger?.partCountOf(key) ?? 0,
      isForced: (candidate) => this.#isForced(candidate),
      leave: ({ node }, refusal) => survey.leave(node, refusal),
    });
    if (plan.chosen.length > 0) {
      this.merger ??= new Merger(yield* MergedStore.create(this.#host.device), mirror, this.#looks);
      yield* this.merger.merge(plan, (node, refusal) => survey.leave(node, refusal));
    }
    if (this.merger) yield* this.refiner.run(this.merger.members);
    this.merger?.rest();
    if (this.merger?.members.count === 0) this.dropAll();
  }

  /** Call it when no draw is recorded. */
  dropAll(): void {
    this.merger?.destroy();
    this.merger = undefined;
    this.survey.forget();
  }

  #isForced({ object, parts }: Candidate): boolean {
    if (this.#host.isEnabled(object)) return true;
    return cornersOf(parts) >= 3 * HEAVY_TRIANGLES && this.refiner.lodsFor(object) !== undefined;
  }

  *#releaseRemoved(): Steps {
    const { merger } = this;
    if (!merger) return;
    for (const member of merger.members.bySlot) {
      if (!member) continue;
      if (member.frozenIn?.isOutdated) member.frozenIn.thaw();
      // A bundle goes on drawing what has been removed from it.
      if (!isUnder(member.frozenIn?.group ?? member.object, this.#host.scene))
        merger.release(member);
      if (member.slot % 16 === 0) yield;
    }
    merger.rest();
    if (merger.isOversized) this.dropAll();
  }
}
