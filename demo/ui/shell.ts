// What every page has: the links, and a notice for its state.
import { create, element } from './dom.js';

const PAGES = {
  viewer: { label: 'Viewer', file: 'viewer.html', picture: 'city' },
  city: { label: 'City', file: 'city.html', picture: 'city' },
  three: { label: 'three.js', file: 'three.html', picture: 'forest' },
  meshlets: { label: 'Meshlets', file: 'meshlets.html', picture: 'garden' },
  bench: { label: 'Benchmark', file: 'bench.html', picture: 'city' },
} as const;

export type PageName = keyof typeof PAGES;

export function addShell(current: PageName): void {
  const links = Object.entries(PAGES).map(([name, { label, file }]) =>
    name === current
      ? create('span', { ariaCurrent: 'page' }, label)
      : create('a', { href: `./${file}` }, label),
  );
  document
    .querySelector('header')!
    .append(create('h1', {}, 'webgpu-cull'), create('nav', {}, ...links));
  document.body.append(
    create(
      'div',
      { id: 'notice', className: 'card' },
      create('p', { id: 'message', role: 'status' }, 'Starting…'),
      create('progress', { id: 'progress', hidden: true }),
      create('button', { id: 'retry', hidden: true }, 'Try again'),
    ),
  );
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

/** Shows what the page would have drawn. */
export function showPicture(current: PageName): void {
  const { picture } = PAGES[current];
  const { href } = new URL(`../pictures/${picture}.jpg`, import.meta.url);
  element('notice').append(
    create('img', { id: 'picture', src: href, alt: `The demo's ${picture}` }),
  );
}

/** Resolves when the user asks for another try. */
export async function offerRetry(): Promise<void> {
  const button = element('retry');
  button.hidden = false;
  await new Promise((resolve) => button.addEventListener('click', resolve, { once: true }));
  button.hidden = true;
}
