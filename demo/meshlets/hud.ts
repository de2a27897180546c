import { create, element } from '../ui/dom.js';
import {
  countText,
  KEY_HINTS,
  showDetails,
  showHeadline,
  showHelp,
  showLegend,
  timeText,
} from '../ui/page.js';
import type { Counts } from './counts.js';
import type { Settings } from './settings.js';

/** Shows the legend, the help and the inset's frame that go with the settings. */
export function showGuides({ freeze, dropped }: Settings): void {
  showLegend(freeze && dropped ? [['outside', 'Culled sculptures and meshlets']] : []);
  showHelp('orbit', KEY_HINTS);
  element('overview').hidden = !freeze;
}

/** A count is missing where its test does not apply. */
function fateRow(name: string, sculptures?: number, meshlets?: number): HTMLElement {
  return create(
    'tr',
    {},
    create('th', { scope: 'row' }, name),
    create('td', {}, countText(sculptures)),
    create('td', {}, countText(meshlets)),
  );
}

export function showCounts(counts: Counts, frameMilliseconds: number): void {
  const { sculptures } = counts;
  const { tested, visible, rejected, overflow } = counts.meshlets;
  showHeadline(visible, tested);
  element<HTMLTableElement>('fates').tBodies[0].replaceChildren(
    fateRow('Drawn', sculptures.drawn, visible),
    fateRow('Outside the frustum', sculptures.outside, rejected.frustum),
    fateRow('Too far', sculptures.tooFar, undefined),
    fateRow('Facing away', undefined, rejected.cone),
    fateRow('Hidden by occlusion', sculptures.hidden, rejected.occlusion),
  );
  showDetails({
    Overflow: countText(overflow),
    'Glass orbs drawn': countText(counts.glass),
    'Indirect draws': countText(counts.indirectDraws),
    'Culling, GPU': timeText(counts.gpuMilliseconds),
    Frame: timeText(frameMilliseconds),
  });
}
