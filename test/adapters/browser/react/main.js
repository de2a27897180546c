// Shows the snippet of docs/react.md, with props that the test keeps in React state.
import { addAfterEffect, addEffect } from '@react-three/fiber';
import { createElement, StrictMode, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { HOUSES, Town } from './snippet.jsx';
import { cullings } from './watched-adapter.js';

/** Near the camera, and so large in the picture. */
const NEAR_HOUSE = 369;
const recolored = HOUSES.map((house) =>
  house.id === NEAR_HOUSE ? { ...house, color: 'white' } : house,
);
const thinned = recolored.filter(({ id }) => id % 3 !== 0);
const raised = HOUSES.slice(300).map(({ id, position: [x, , z], ...rest }) => ({
  ...rest,
  id: HOUSES.length + id,
  position: [x, 6, z],
}));
const TOWNS = { first: HOUSES, recolored, thinned, extended: [...thinned, ...raised] };

let fiber;
let setProps;
let frames = 0;
let drawCalls = 0;
let callsBefore = 0;

// three.js clears its counts in an animation frame of its own, which may come before or after.
const callsSoFar = () => fiber?.gl.info.render.drawCalls ?? 0;
addEffect(() => void (callsBefore = callsSoFar()));
addAfterEffect(() => {
  if (callsSoFar() === callsBefore) return;
  drawCalls = callsSoFar() - callsBefore;
  frames++;
});

function Page(first) {
  const [{ town, ...props }, set] = useState(first);
  setProps = set;
  return createElement(Town, {
    ...props,
    houses: TOWNS[town],
    onCreated: (state) => (fiber = state),
  });
}

const root = createRoot(document.querySelector('#root'));

Object.assign(window, {
  mount: (props) => root.render(createElement(StrictMode, null, createElement(Page, props))),
  change: (changes) => setProps((props) => ({ ...props, ...changes })),
  invalidate: () => fiber.invalidate(),
  unmount: () => root.unmount(),
  look() {
    const meshes = fiber?.scene.children.filter(({ isMesh }) => isMesh) ?? [];
    const merged = meshes.filter((mesh) => cullings.at(-1)?.isCulled(mesh));
    return {
      frames,
      drawCalls,
      meshes: meshes.length,
      merged: merged.length,
      cullings: new Set(cullings).size,
    };
  },
});
