import { element } from '../ui/dom.js';
import {
  countText,
  KEY_HINTS,
  showDetails,
  showHeadline,
  showHelp,
  showLegend,
  timeText,
} from '../ui/page.js';
import type { Settings } from './settings.js';
import type { Counts } from './stage.js';

/** Shows the legend, the help and the inset's frame that go with the settings. */
export function showGuides({ freeze, dropped }: Settings): void {
  showLegend(freeze && dropped ? [['outside', 'Dropped meshlets']] : []);
  showHelp('orbit', KEY_HINTS);
  element('overview').hidden = !freeze;
}

export function showCounts(counts: Counts, frameMilliseconds: number): void {
  const { tested, visible, rejected, overflow } = counts.meshlets;
  showHeadline(visible, tested);
  showDetails({
    'Outside the frustum': countText(rejected.frustum),
    'Facing away': countText(rejected.cone),
    'Hidden by occlusion': countText(rejected.occlusion),
    Overflow: countText(overflow),
    'Glass orbs drawn': countText(counts.glass),
    'Indirect draws': countText(counts.indirectDraws),
    'Culling, GPU': timeText(counts.gpuMilliseconds),
    Frame: timeText(frameMilliseconds),
  });
}
