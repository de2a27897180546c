import type { Counts } from '../culling/types.js';
import type { Verdict } from '../culling/verify.js';
import { DISTANCE_RANGE, PALETTE } from '../palette.js';
import type { Settings } from '../settings.js';

type LegendRow = readonly [color: keyof typeof PALETTE, label: string];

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

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

function create(tag: string, ...children: (Node | string)[]): HTMLElement {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

export function showState(
  state: 'building' | 'running' | 'lost' | 'unsupported' | 'failed',
  message = '',
  progress?: number,
): void {
  document.body.dataset.state = state;
  element('message').textContent = message;
  element('notice').hidden = message === '';
  const bar = element<HTMLProgressElement>('progress');
  bar.hidden = progress === undefined;
  bar.value = progress ?? 0;
}

/** Shows the legend, the help and the inset's frame that go with the settings. */
export function showGuides({ color, controls, culling, freeze, inset, occlusion }: Settings): void {
  const rows = [...LEGENDS[color]];
  const showsCulled = (freeze || inset) && culling !== 'none';
  if (showsCulled || color === 'class') rows.push(['outside', 'Outside the frustum']);
  if (showsCulled && occlusion && culling === 'gpu') rows.push(['hidden', 'Hidden by occlusion']);
  element('legend').replaceChildren(
    ...rows.map(([name, label]) => {
      const swatch = create('i');
      swatch.style.background = PALETTE[name];
      return create('li', swatch, label);
    }),
  );

  const isTouch = matchMedia('(pointer: coarse)').matches;
  const [turn, dolly] = controls === 'orbit' ? ['orbit', 'zoom'] : ['look', 'fly'];
  const hints = isTouch
    ? [`Drag to ${turn}`, `pinch to ${dolly}`, 'two fingers to pan']
    : [
        `Drag to ${turn}`,
        `scroll to ${dolly}`,
        'W A S D to move',
        'Q E down and up',
        'Shift for speed',
      ];
  if (color === 'distance') hints.push(`${isTouch ? 'tap' : 'click'} the ground to move the point`);
  element('help').textContent = hints.join(' · ');
  element('overview').hidden = !inset;
  element('caption').textContent = freeze ? 'Frozen camera' : 'Overview';
}

export function showCounts(counts: Counts, frameMilliseconds: number): void {
  const number = (value?: number): string => value?.toLocaleString('en') ?? '–';
  const time = (value?: number): string => (value === undefined ? '–' : `${value.toFixed(2)} ms`);
  for (const id of ['drawn', 'total'] as const) {
    element(id).dataset.value = String(counts[id]);
    element(id).textContent = number(counts[id]);
  }
  const rows = [
    ['Outside the frustum', number(counts.outside)],
    ['Hidden by occlusion', number(counts.hidden)],
    ['By LOD', counts.byLod.map(number).join(' / ')],
    ['Culling, CPU', time(counts.cpuMilliseconds)],
    ['Culling, GPU', time(counts.gpuMilliseconds)],
    ['Frame', time(frameMilliseconds)],
  ];
  element('details').replaceChildren(
    ...rows.flatMap(([name, value]) => [create('dt', name), create('dd', value)]),
  );
}

/** Shows a verdict, or a plain note in its place. */
export function showVerdict(verdict: Verdict | string): void {
  const output = element('verdict');
  if (typeof verdict === 'string') {
    delete output.dataset.result;
    output.textContent = verdict;
  } else {
    output.dataset.result = verdict.passed ? 'pass' : 'fail';
    output.textContent = `${verdict.passed ? 'Pass' : 'Fail'}: ${verdict.summary}`;
  }
}
