import type { ViewStats } from '../../../index.js';
import { addUp, NO_STATS } from '../../core/stats.js';
import { lodOf, type Member } from './member.js';
import { Want } from './members.js';
import type { MergedRender } from './merged-render.js';

/** Each piece of a member counts as an instance, at the LOD that the render chose. */
export async function readMergedStats(
  { listing, pass, unmergedPieces }: MergedRender,
  members: readonly Member[],
): Promise<ViewStats> {
  const tooSmall = new Set(listing.tooSmall);
  const coarser = new Map<number, number>();
  let tested = 0;
  let size = 0;
  for (const { slot, parts } of members) {
    const want = listing.wants[slot];
    const lod = want === Want.either ? 0 : Math.max(want - Want.in, 0);
    const ids = parts.flatMap((part) => lodOf(part, lod)?.ids ?? []);
    tested += ids.length;
    if (tooSmall.has(slot)) size += ids.length;
    for (const id of lod > 0 ? ids : []) coarser.set(id, lod);
  }
  const [stats, lists] = await Promise.all([
    Promise.all(pass.views.map((view) => view.readStats())),
    Promise.all((coarser.size > 0 ? pass.views : []).map((view) => view.readVisible())),
  ]);
  const { visible: drawn, late, rejected } = addUp(stats);
  const visible = Math.min(drawn + unmergedPieces, tested - size);
  const visibleByLod = [visible];
  for (const lod of lists.flatMap((ids) => [...ids]).flatMap((id) => coarser.get(id) ?? [])) {
    while (visibleByLod.length <= lod) visibleByLod.push(0);
    visibleByLod[lod]++;
    visibleByLod[0]--;
  }
  const occlusion = Math.min(rejected.occlusion, tested - size - visible);
  const frustum = tested - size - visible - occlusion;
  const reasons = { ...NO_STATS.rejected, frustum, size, occlusion };
  return { ...NO_STATS, tested, visible, visibleByLod, late, rejected: reasons };
}
