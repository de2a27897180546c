// Shows `explain()` in plain words.

import { create, element } from '../ui/dom.js';
import { countText } from '../ui/page.js';
import { quoted } from './files.js';
import { nameOf } from './part.js';
import type { Explanation } from './stage.js';

export const meshesText = (count: number): string =>
  `${countText(count)} ${count === 1 ? 'mesh' : 'meshes'}`;

function itemOf({ reason, remedy, objects }: Explanation[number]): HTMLElement {
  const name = objects.map(nameOf).find((one) => one !== '');
  const isOne = objects.length === 1;
  const example = name === undefined ? '' : `, ${isOne ? '' : 'such as '}${quoted([name])}`;
  return create(
    'li',
    {},
    create('b', {}, meshesText(objects.length)),
    `${example}. three.js draws ${isOne ? 'it' : 'each one'} by itself, because ${reason}. `,
    remedy === 'there is no remedy' ? 'That cannot be changed.' : `Remedy: ${remedy}.`,
  );
}

export function showExplanation(explanation: Explanation, total: number): void {
  const left = explanation.reduce((sum, { objects }) => sum + objects.length, 0);
  element('explain').textContent =
    left === 0 ? 'cullScene draws every mesh' : `Why three.js still draws ${meshesText(left)}`;
  element('taken').textContent =
    `cullScene has taken ${countText(total - left)} of ${meshesText(total)}. It merges their draws, and leaves out what ` +
    'the camera cannot see. It leaves a mesh to three.js where it could change the picture, or would gain nothing.';
  element('left').replaceChildren(...explanation.map(itemOf));
}
