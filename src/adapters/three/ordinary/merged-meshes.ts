import { type Camera, type Mesh, Object3D } from 'three/webgpu';
import type { ViewStats } from '../../../index.js';
import type { OrdinaryMeshes, Pass } from '../../core/engine.js';
import { autoLodsOf, type LodThreshold, type Settings } from '../../core/options.js';
import { type Refusal, SWITCHED_OFF } from '../../core/refusals.js';
import { NO_STATS } from '../../core/stats.js';
import { hasInstances } from '../scan.js';
import type { Batch } from './batch.js';
import { LEFT } from './fitness.js';
import type { Member } from './member.js';
import type { Members } from './members.js';
import type { MergedRender } from './merged-render.js';
import { MANY_CHANGES, SceneMirror } from './scene-mirror.js';
import { SceneWalk } from './scene-walk.js';
import { UpkeepSchedule } from './upkeep-schedule.js';
import type { Merger } from './merger.js';
import type * as Merging from './merging.js';
import type { UpkeepHost } from './upkeep.js';

/** Fewer stay in the cache anyway. */
const LEAST_TO_UPDATE = 256;

export const hasSceneHook = (scene: Object3D): boolean =>
  scene.onBeforeRender !== Object3D.prototype.onBeforeRender;

export interface OrdinaryHost extends Pick<UpkeepHost, 'scene' | 'library'> {
  readonly settings: Settings<Mesh, LodThreshold>;
  device(): GPUDevice;
}

/** The latest outermost render, which `isCulled`, `explain` and the stats tell of. */
export interface MainRender {
  /** The one in which it began. */
  readonly epoch: number;
  readonly layers: Camera['layers']['mask'];
  readonly merged?: MergedRender;
  /** Why it merged nothing. */
  readonly refusal?: Refusal;
  readonly pass: Pass;
}

/** The meshes and lines of one scene that have no instances. */
export class MergedMeshes implements OrdinaryMeshes<Mesh> {
  readonly mirror = new SceneMirror();
  /** The last render was not sorted, and had objects that depend on the order of the list. */
  needsListOrder = false;
  readonly settings: OrdinaryHost['settings'];
  readonly #host: OrdinaryHost;
  readonly #schedule: UpkeepSchedule;
  #walk?: SceneWalk;
  #main?: MainRender;
  /** By camera, the merger's version at its last late phase. Merging gives out other ids, which that history knows nothing of. */
  readonly #historyVersions = new WeakMap<object, number | undefined>();
  #openRenders = 0;
  #nestedRenders = 0;
  #hadLods = false;
  #isDropDue = false;
  #isDestroyed = false;

  constructor(host: OrdinaryHost) {
    const { scene, library, settings } = host;
    this.#host = host;
    this.settings = settings;
    this.#schedule = new UpkeepSchedule({
      scene,
      library,
      mirror: this.mirror,
      isEnabled: (mesh) => this.#isEnabled(mesh),
      lodsFor: (mesh) => autoLodsOf(settings.options, settings.byMesh.get(mesh)),
      get device() {
        return host.device();
      },
    });
  }

  /** It has been loaded if there are `members`. */
  get merging(): typeof Merging {
    return this.#schedule.merging!;
  }

  /** Nothing while none is merged. */
  get members(): Members | undefined {
    const merger = this.#merger;
    return merger?.store.failure ? undefined : merger?.members;
  }

  /** Nothing while meshes are being merged. */
  get mergeVersion(): number | undefined {
    return this.#schedule.isRunning ? undefined : this.#merger?.version;
  }

  /** Updates the scene's matrices for the render that is about to begin, if that is faster than three.js. Says whether it has. */
  updateMatrices(): boolean {
    const { members, mirror } = this;
    const { scene } = this.#host;
    if (!members || members.count < LEAST_TO_UPDATE || hasSceneHook(scene)) return false;
    mirror.epoch++;
    new this.merging.MatrixUpdate(mirror, members).run(scene);
    return true;
  }

  walkOf(pipeline: object): SceneWalk {
    if (this.#walk?.pipeline === pipeline) return this.#walk;
    this.#walk = new SceneWalk(
      this.mirror,
      pipeline,
      (group) => new this.merging.FrozenBundle(group),
    );
    return this.#walk;
  }

  /** A frozen pass has its frame's occlusion only while the same meshes are merged. */
  withOwnHistory(pass: Pass): Pass {
    return pass.frozen?.occluded && !this.#hasHistory(pass) ? { ...pass, frozen: {} } : pass;
  }

  /** Gives the render's number in its frame. */
  beginRender(): number {
    if (this.#openRenders++ > 0) return ++this.#nestedRenders;
    this.#nestedRenders = 0;
    this.#merger?.store.beginFrame();
    return 0;
  }

  endRender(main?: MainRender): void {
    if (--this.#openRenders > 0) return;
    this.#main = main ?? this.#main;
    if (main && !main.pass.frozen) {
      const version = main.merged?.pass.isPastLatePhase ? this.#merger?.version : undefined;
      this.#historyVersions.set(main.pass.camera, version);
    }
    const hasLods = this.settings.options.lods !== undefined;
    if (hasLods !== this.#hadLods) this.mirror.changes += MANY_CHANGES;
    this.#hadLods = hasLods;
    if (this.#isDropDue) this.dropAll();
    else if (!this.#isDestroyed && !this.#keepsHistory) this.#schedule.endFrame();
    this.#merger?.store.views.endFrame();
  }

  sweep(): void {
    this.#schedule.sweep();
  }

  /** Frees everything, as soon as no render is under way. Further frames merge the meshes again. */
  dropAll(): void {
    this.#isDropDue = this.#openRenders > 0;
    if (this.#isDropDue) return;
    this.#main = undefined;
    this.#schedule.dropAll();
  }

  destroy(): void {
    this.#isDestroyed = true;
    this.dropAll();
  }

  async ready(): Promise<void> {
    const { scene } = this.#host;
    if (scene.matrixWorldAutoUpdate) scene.updateMatrixWorld();
    await this.#schedule.ready(() => this.#isDestroyed);
    if (this.settings.options.occlusion) await this.members?.store.pipelines.waitFor(['occlusion']);
  }

  /** Each batch can be set up by three.js until `use` has settled. */
  async withBatches(use: (batches: Batch[]) => Promise<unknown>): Promise<void> {
    const { members } = this;
    const batches = new Set<Batch>();
    for (const { batch, member, paint } of members?.bySlot.flatMap((one) => one?.parts ?? []) ??
      []) {
      if (batches.has(batch)) continue;
      batches.add(batch);
      batch.prepare(members!.store.owners.texture!);
      batch.samples.push({ object: member.object, material: paint.material });
    }
    try {
      if (batches.size > 0) await use([...batches]);
    } finally {
      for (const batch of batches) batch.samples.pop();
      // It may have gone meanwhile, before three.js made anything for it.
      for (const { standIn, partCount } of batches) if (partCount === 0) standIn.dispose();
    }
  }

  noteOptions(mesh: Mesh): void {
    const node = this.mirror.find(mesh);
    this.mirror.changes++;
    if (node?.member)
      this.members?.offerLods(
        node.member,
        this.#schedule.upkeep!.refiner.lodsFor(mesh) !== undefined,
      );
    if (!node || this.#isEnabled(mesh) !== false) return;
    // It may be on its way into the merged draws.
    node.refusal = SWITCHED_OFF;
    if (node.member) this.#merger!.members.withdraw(node.member);
  }

  isCulled(mesh: Mesh): boolean {
    const member = this.mirror.find(mesh)?.member;
    return member !== undefined && this.#wasOffered(member) && !this.#refusalOfMember(member);
  }

  refusalOf(mesh: Mesh): Refusal | undefined {
    if (this.#isEnabled(mesh) === false) return SWITCHED_OFF;
    // Those outside a bundle are not asked about.
    if (hasInstances(mesh)) return LEFT.bundledInstances;
    const node = this.mirror.find(mesh);
    if (node?.member) return this.#refusalOfMember(node.member);
    const { failure } = this.#schedule;
    const isEmpty = node?.isSurveyed && !failure && !this.#schedule.isRunning;
    return node?.refusal ?? failure ?? (isEmpty ? undefined : LEFT.waiting);
  }

  async readStats(): Promise<ViewStats> {
    const { merged, layers = 0 } = this.#main ?? {};
    if (!merged || merged.listing.members !== this.members) return NO_STATS;
    const tested = merged.listing.members.bySlot.filter(
      (member): member is Member =>
        member !== undefined &&
        (member.object.layers.mask & layers) !== 0 &&
        this.#wasOffered(member) &&
        !this.#refusalOfMember(member),
    );
    return this.merging.readMergedStats(merged, tested);
  }

  #hasHistory({ camera }: Pass): boolean {
    return (
      this.members !== undefined && this.#historyVersions.get(camera) === this.#merger!.version
    );
  }

  /** Merging waits until the freeze is over. */
  get #keepsHistory(): boolean {
    return this.#main?.pass.frozen?.occluded !== undefined && this.#hasHistory(this.#main.pass);
  }

  get #merger(): Merger | undefined {
    return this.#schedule.upkeep?.merger;
  }

  #isEnabled(mesh: Mesh): boolean | undefined {
    return this.settings.byMesh.get(mesh)?.enabled;
  }

  #wasOffered({ slot, frozenIn }: Member): boolean {
    const main = this.#main;
    if (!main?.merged || main.merged.listing.members !== this.members) return false;
    return frozenIn
      ? isShown(frozenIn.group, this.#host.scene)
      : this.members.seen.wasVisibleSince(slot, main.epoch);
  }

  #refusalOfMember(member: Member): Refusal | undefined {
    if (this.mirror.find(member.object)!.isChangedByHook) return LEFT.movedByHook;
    if (this.members?.isDormant(member) || member.isWithdrawn) return LEFT.waiting;
    const isUnfrozen =
      member.surroundings.isBundled &&
      !member.frozenIn &&
      member.mergedIn < (this.#main?.epoch ?? 0);
    const ofBatch = member.parts.find(({ batch }) => batch.refusal)?.batch.refusal;
    return this.#main?.refusal ?? ofBatch ?? (isUnfrozen ? LEFT.bundle : undefined);
  }
}

function isShown(object: Object3D | null, scene: Object3D): boolean {
  while (object?.visible && object !== scene) object = object.parent;
  return object === scene && scene.visible;
}
