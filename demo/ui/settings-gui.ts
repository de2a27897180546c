import GUI, { type Controller } from 'lil-gui';
import { saveSetting } from '../url-settings.js';

export function isSmallScreen(): boolean {
  return matchMedia('(max-width: 600px)').matches;
}

/** An empty panel, which starts closed where it would cover the scene. */
export function createGui(): GUI {
  return new GUI({ title: 'Settings' }).open(!isSmallScreen());
}

/** Makes a control keep its setting in the URL. */
export function keptInUrl(controller: Controller): Controller {
  const { object, property, domElement } = controller;
  domElement.dataset.setting = property;
  return controller.onFinishChange(() => saveSetting(object as Record<string, unknown>, property));
}
