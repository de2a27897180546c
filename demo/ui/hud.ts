import type { Counts } from '../culling/types.js';
import { DISTANCE_RANGE } from '../palette.js';
import type { Settings } from '../settings.js';
import { element } from './dom.js';
import {
  countText,
  KEY_HINTS,
  showDetails,
  showHeadline,
  showHelp,
  showLegend,
  timeText,
  type LegendRow,
} from './page.js';

/** Only the colours that these settings can give. */
function legendOf({ color, culling, freeze, inset, lod, occlusion }: Settings): LegendRow[] {
  const hasPhases = occlusion && culling === 'gpu';
  const drawn: Record<Settings['color'], LegendRow[]> = {
    lit: [],
    class: [
      ['inside', 'Inside'],
      ['intersecting', 'Intersecting'],
    ],
    lod: lod
      ? [
          ['lod0', 'LOD 0, finest'],
          ['lod1', 'LOD 1'],
          ['lod2', 'LOD 2, coarsest'],
        ]
      : [['lod0', 'Finest, as LOD is off']],
    phase: hasPhases
      ? [
          ['early', 'Early: seen last frame'],
          ['late', 'Late: newly in sight'],
        ]
      : [['early', 'One phase, with no occlusion']],
    distance: [
      ['near', 'At the point'],
      ['middle', `${DISTANCE_RANGE / 2} m away`],
      ['far', `${DISTANCE_RANGE} m or more`],
    ],
  };
  const rows = drawn[color];
  // Only the observer sees what is not in the picture.
  if (!freeze && !inset) return rows;
  if (culling !== 'none' || color === 'class') rows.push(['outside', 'Outside the frustum']);
  if (hasPhases) rows.push(['hidden', 'Hidden by occlusion']);
  return rows;
}

/** Shows the legend, the help and the inset's frame that go with the settings. */
export function showGuides(settings: Settings): void {
  const { color, controls, freeze, inset } = settings;
  showLegend(legendOf(settings));
  showHelp(controls, KEY_HINTS, color === 'distance' ? 'to move the point' : undefined);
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
