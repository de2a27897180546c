import type { Counts } from '../culling/types.js';
import type { Verdict } from '../culling/verify.js';
import { DISTANCE_RANGE } from '../palette.js';
import type { Settings } from '../settings.js';
import {
  countText,
  element,
  showDetails,
  showHeadline,
  showHelp,
  showLegend,
  showNote,
  timeText,
  type LegendRow,
} from './page.js';

const LEGENDS: Record<Settings['color'], readonly LegendRow[]> = {
  lit: [],
  class: [
    ['inside', 'Inside'],
    ['intersecting', 'Intersecting'],
  ],
  lod: [
    ['lod0', 'LOD 0, finest'],
    ['lod1', 'LOD 1'],
    ['lod2', 'LOD 2, coarsest'],
  ],
  phase: [
    ['early', 'Early: seen last frame'],
    ['late', 'Late: newly in sight'],
  ],
  distance: [
    ['near', 'At the point'],
    ['middle', `${DISTANCE_RANGE / 2} m away`],
    ['far', `${DISTANCE_RANGE} m or more`],
  ],
};

/** Shows the legend, the help and the inset's frame that go with the settings. */
export function showGuides({ color, controls, culling, freeze, inset, occlusion }: Settings): void {
  const rows = [...LEGENDS[color]];
  const showsCulled = (freeze || inset) && culling !== 'none';
  if (showsCulled || color === 'class') rows.push(['outside', 'Outside the frustum']);
  if (showsCulled && occlusion && culling === 'gpu') rows.push(['hidden', 'Hidden by occlusion']);
  showLegend(rows);
  showHelp(controls, color === 'distance' ? 'the ground to move the point' : undefined);
  element('overview').hidden = !inset;
  element('caption').textContent = freeze ? 'Frozen camera' : 'Overview';
}

export function showCounts(counts: Counts, frameMilliseconds: number): void {
  showHeadline(counts.drawn, counts.total);
  showDetails({
    'Outside the frustum': countText(counts.outside),
    'Hidden by occlusion': countText(counts.hidden),
    'By LOD': counts.byLod.map(countText).join(' / '),
    'Culling, CPU': timeText(counts.cpuMilliseconds),
    'Culling, GPU': timeText(counts.gpuMilliseconds),
    Frame: timeText(frameMilliseconds),
  });
}

export function showVerdict({ passed, summary }: Verdict): void {
  showNote(`${passed ? 'Pass' : 'Fail'}: ${summary}`);
  element('verdict').dataset.result = passed ? 'pass' : 'fail';
}
