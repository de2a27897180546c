import type { Controller } from 'lil-gui';
import { element } from './dom.js';

/** Works the panel's freeze switch from a button, as a phone's panel is closed or scrolled. */
export function linkFreezeButton(freeze: Controller): void {
  const button = element('freeze');
  const checkbox = freeze.domElement.querySelector('input')!;
  const label = (): void => {
    button.textContent = freeze.getValue() ? 'Unfreeze' : 'Freeze';
  };
  button.addEventListener('click', () => checkbox.click());
  freeze.onChange(label);
  label();
  button.hidden = false;
}
