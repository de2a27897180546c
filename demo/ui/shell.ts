// What every page has: the links, and a notice for its state.
import { create, element } from './dom.js';

const CITY = 'A city in which the GPU picks, each frame, the buildings, trees and cars that show.';

/** `picture` and `caption` stand in for a page that cannot run. */
const PAGES = {
  viewer: {
    label: 'Viewer',
    file: 'viewer.html',
    picture: 'town',
    caption: 'A town in the viewer, which draws only what the camera can see.',
  },
  city: { label: 'City', file: 'city.html', picture: 'city', caption: CITY },
  three: {
    label: 'three.js',
    file: 'three.html',
    picture: 'forest',
    caption: 'A three.js forest in which the GPU picks the trees to draw, and their detail.',
  },
  meshlets: {
    label: 'Meshlets',
    file: 'meshlets.html',
    picture: 'garden',
    caption: 'Sculptures that the GPU culls in small patches, each shown in its own colour.',
  },
  bench: {
    label: 'Benchmark',
    file: 'bench.html',
    picture: 'city',
    caption: `${CITY} This page would time such culling on your GPU.`,
  },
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

/** Shows what the page would have drawn. The notice is then all that shows, so it takes the links. */
export function showPicture(current: PageName): void {
  const { picture, caption } = PAGES[current];
  const { href } = new URL(`../pictures/${picture}.jpg`, import.meta.url);
  const image = create('img', { id: 'picture', src: href, alt: `The demo's ${picture}` });
  const notice = element('notice');
  notice.prepend(document.querySelector('header')!);
  notice.append(create('figure', {}, image, create('figcaption', {}, caption)));
}

/** Resolves when the user asks for another try. */
export async function offerRetry(): Promise<void> {
  const button = element('retry');
  button.hidden = false;
  await new Promise((resolve) => button.addEventListener('click', resolve, { once: true }));
  button.hidden = true;
}
