import type { Camera, Material, Object3D, Scene, WebGPURenderer } from 'three/webgpu';
import type { DepthTarget, Pass } from '../../core/engine.js';
import { type Refusal, UNFOLLOWED_DRAW } from '../../core/refusals.js';
import { MergedPass, RENDER_LAYERS } from '../../merge/merged-pass.js';
import type { DrawArguments, Inside } from '../internals.js';
import { type Library, traitsOf } from '../materials.js';
import { inOpenPass } from '../passes.js';
import type { StockDraw } from '../pulled-draws.js';
import { hasOnlyOwnBuffers, recordBatch } from './batch-draws.js';
import type { Batch } from './batch.js';
import type { DrawOrder } from './draw-order.js';
import { LEFT, materialRefusal } from './fitness.js';
import type { ListedBatch, Listing } from './listing.js';
import type { Member, Part } from './member.js';
import { Want } from './members.js';
import type { SceneMirror } from './scene-mirror.js';
import { tellsMeshesApart } from './shader-check.js';
import { drawWithPreviousMatrix } from './velocity.js';

/** A cull takes the main thread about as long as so many draws do. */
const LEAST_SAVED_DRAWS = 16;
/** A larger scene saves that in its walk, and would stutter as three.js first uploads and compiles for a mesh. */
const SMALL_SCENE = 2048;

export type RenderArguments = Parameters<WebGPURenderer['renderObject']>;

export interface MergedRenderHost {
  readonly renderer: WebGPURenderer;
  readonly scene: Scene;
  readonly camera: Camera;
  readonly library: Library;
  readonly mirror: SceneMirror;
  readonly pass: Pass;
  /** Among the renders of the frame. The outermost has 0. */
  readonly number: number;
  readonly wantsOcclusion: boolean;
}

interface OccludedDraw {
  readonly listed: ListedBatch;
  readonly args: DrawArguments;
  readonly stock: StockDraw;
}

/** Nested renders keep theirs from frame to frame, so that few meshes change layers. */
const layerOf = (render: number): number => render && 1 + ((render - 1) % (RENDER_LAYERS - 1));

/** The merged meshes of one render, from their listing to their cull. Whatever fails, three.js draws them one by one. */
export class MergedRender {
  readonly listing: Listing;
  readonly pass: MergedPass;
  /** How many of its pieces in view three.js has drawn, as that was faster. */
  unmergedPieces = 0;
  readonly #host: MergedRenderHost;
  readonly #order: DrawOrder;
  readonly #listed = new Map<Batch, ListedBatch>();
  readonly #bundled: ListedBatch[] = [];
  readonly #occluded: OccludedDraw[] = [];
  /** Those that a hook has changed, and that three.js has drawn since. */
  readonly #withdrawn = new Set<Member>();
  #list?: Inside<'RenderList'>;
  #epoch: number;
  /** Of the batch that three.js is drawing. It is cleared once that has worked. */
  #refusal?: Refusal;

  constructor(host: MergedRenderHost, listing: Listing, order: DrawOrder) {
    this.listing = listing;
    this.pass = new MergedPass(listing.members.store, host.pass, layerOf(host.number));
    this.#host = host;
    this.#order = order;
    this.#epoch = host.mirror.epoch;
  }

  /** Call it after the walk. It lists an item for each batch, or else the batch's meshes. */
  pushItems(
    push: Inside<'DrawingPipeline'>['pushRenderItem'],
    list: Inside<'RenderList'>,
    isMerging: boolean,
  ): void {
    const { batches, members } = this.listing;
    const { mirror } = this.#host;
    const order = this.#order;
    const saved = this.listing.partCount - batches.length;
    const isWorthACull =
      saved >= LEAST_SAVED_DRAWS ||
      members.count >= SMALL_SCENE ||
      this.listing.hasCoarserLods ||
      this.#host.wantsOcclusion;
    const use = this.#host.pass.shadow ? 'shadow' : 'view';
    // A shader takes milliseconds to build, and so far few draws are saved to pay for that.
    let buildsLeft = isMerging ? 1 : Infinity;
    this.#list = list;
    for (const listed of batches) {
      const { batch, groupOrder, clipping } = listed;
      const { standIn, geometry, look, isBundled } = batch;
      const isOrderSeen =
        !isBundled &&
        !this.#host.pass.shadow &&
        (order.isSeenAt({ groupOrder, renderOrder: standIn.renderOrder }) || order.isHooked(look));
      const isNew =
        !batch.isBuilt[use] && mirror.nodeOf(members.bySlot[listed.slots[0]]!.object).wasListed;
      const isPutOff = isNew && buildsLeft-- <= 0;
      this.#note(batch, isOrderSeen ? LEFT.neighbour : undefined);
      if (isOrderSeen || ((isPutOff || !isWorthACull) && !isBundled)) {
        for (const { member, paint, group, ids } of this.listing.partsOf(listed)) {
          const { object, slot } = member;
          const z = order.depthOf(members.seen.spheres, slot);
          push(list, object, object.geometry, paint.material, groupOrder, z, group, clipping);
          if (!isOrderSeen) this.unmergedPieces += ids.length;
        }
        continue;
      }
      batch.isBuilt[use] = true;
      batch.prepare(members.store.owners.texture!);
      this.#listed.set(batch, listed);
      const z = order.lastDepth('isLineSegments' in standIn);
      if (isBundled) this.#bundled.push(listed);
      else push(list, standIn, geometry, look.material, groupOrder, z, null, clipping);
    }
  }

  /** `proceed` has three.js set the stand-in up, and call `draw`. */
  renderBatch(
    batch: Batch,
    args: RenderArguments,
    proceed: () => void,
    hasRunHooks: boolean,
  ): void {
    const listed = this.#listed.get(batch)!;
    if (hasRunHooks && this.#order.hasHooks && !batch.isBundled) this.#followHooks(listed, args);
    this.#refusal = UNFOLLOWED_DRAW;
    const { object, parts } = this.listing.members.bySlot[listed.slots[0]]!;
    batch.samples.push({
      object,
      material: parts.find((part) => part.batch === batch)!.paint.material,
    });
    try {
      proceed();
    } finally {
      batch.samples.pop();
    }
    this.#note(batch, this.#refusal);
    if (!this.#refusal) return;
    for (const part of this.listing.partsOf(listed)) {
      if (!this.#withdrawn.has(part.member)) this.#renderPart(part, args);
      if (part.member.parts.length === 1) this.listing.wants[part.member.slot] = Want.out;
    }
  }

  /** For an object that three.js draws itself. */
  renderOther(object: Object3D, proceed: () => void): void {
    const { members, hasVelocity } = this.listing;
    const member = hasVelocity ? this.#host.mirror.find(object)?.member : undefined;
    if (!member?.wasDrawn || member.surroundings.isBundled) return proceed();
    drawWithPreviousMatrix(
      object,
      members.previousMatrixOf(member, this.#host.renderer.info.frame),
      proceed,
    );
  }

  /** `depthOf` gives the render's depth, if occlusion can use it. */
  draw(
    batch: Batch,
    args: DrawArguments,
    stock: StockDraw,
    depthOf: () => DepthTarget | undefined,
  ): void {
    const renderObject = args[0] as Inside<'RenderObject'>;
    const { material } = renderObject;
    const listed = this.#listed.get(batch)!;
    const { store } = this.listing.members;
    this.#refusal =
      tellsMeshesApart(renderObject, batch) || !hasOnlyOwnBuffers(batch, args)
        ? LEFT.asksForObject
        : this.#refusalOf(batch, material);
    if (this.#refusal) return;
    this.#refusal = UNFOLLOWED_DRAW;
    const canOcclude =
      batch.canBeOccluded &&
      !this.#host.pass.state.seesAll &&
      traitsOf(material, this.#host.library).canBeOccluded;
    const { draws, isOccluded } = this.pass.list(
      listed.segments,
      batch.canBeOccluded,
      canOcclude ? depthOf() : undefined,
    );
    recordBatch(store, batch, draws, args, stock);
    if (isOccluded) this.#occluded.push({ listed, args, stock });
    this.#refusal = undefined;
  }

  /** three.js runs its bundles at the very end of a pass, so that is when their members are drawn. */
  renderBundled(): void {
    const { renderer, scene, camera } = this.#host;
    if (this.#bundled.length === 0 || !renderer.opaque) return;
    const { lightsNode } = this.#list!;
    for (const { batch, clipping } of this.#bundled) {
      const { standIn, geometry, look } = batch;
      renderer.renderObject(
        standIn,
        scene,
        camera,
        geometry,
        look.material,
        null,
        lightsNode,
        clipping as null,
      );
    }
  }

  cull(kind: 'plain' | 'occluded'): void {
    const { mirror, number } = this.#host;
    const { members, wants, batches } = this.listing;
    // A nested render has seen them elsewhere, and the hook that moved them has put them back since.
    if (mirror.epoch !== this.#epoch) {
      this.#epoch = ++mirror.epoch;
      for (const listed of batches)
        for (const member of listed.batch.isBundled ? [] : this.listing.membersOf(listed))
          this.listing.read(member);
    }
    members.fillLayer(layerOf(number), wants);
    this.pass.cull(kind);
  }

  drawLate(): void {
    const { store } = this.listing.members;
    for (const { listed, args, stock } of this.#occluded.splice(0))
      recordBatch(
        store,
        listed.batch,
        this.pass.lateDraws(listed.segments),
        inOpenPass(args),
        stock,
      );
  }

  #note(batch: Batch, refusal: Refusal | undefined): void {
    if (this.#host.number === 0) batch.refusal = refusal;
  }

  /** In a static bundle, nothing else has looked at the user's own material. */
  #refusalOf({ look }: Batch, material: Material): Refusal | undefined {
    if (material !== look.material || look.values) return undefined;
    const isAsMerged = traitsOf(material, this.#host.library) === look.traits;
    return materialRefusal(material) ?? (isAsMerged ? undefined : LEFT.waiting);
  }

  /** Takes on what hooks have done to the meshes that three.js would draw after them. */
  #followHooks(listed: ListedBatch, args: RenderArguments): void {
    const { mirror } = this.#host;
    const { listing } = this;
    const { members } = listing;
    const order = { groupOrder: listed.groupOrder, renderOrder: listed.batch.standIn.renderOrder };
    const wasCurrent = mirror.epoch === this.#epoch;
    mirror.epoch++;
    if (wasCurrent) this.#epoch = mirror.epoch;
    for (const slot of listed.slots) {
      const member = members.bySlot[slot]!;
      const { object } = member;
      if (this.#withdrawn.size > 0 && this.#withdrawn.has(member)) continue;
      const hasMoved = !members.seen.hasSameMatrix(slot, object);
      if (this.#order.followsHook(order, members.seen.spheres, slot) && !listing.read(member))
        this.#withdraw(member, args);
      if (!hasMoved) continue;
      // With several hooks, only three.js's own order tells where it shows.
      mirror.nodeOf(object).isChangedByHook = true;
      members.withdraw(member);
    }
  }

  #withdraw(member: Member, args: RenderArguments): void {
    this.#withdrawn.add(member);
    this.listing.wants[member.slot] = Want.out;
    for (const part of member.parts) this.#renderPart(part, args);
  }

  #renderPart(
    { member: { object }, paint, group }: Part,
    [, scene, camera, , , , ...rest]: RenderArguments,
  ): void {
    this.#host.renderer.renderObject(
      object,
      scene,
      camera,
      object.geometry,
      paint.material,
      group,
      ...rest,
    );
  }
}
