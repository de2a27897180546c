// A town as a loader would leave it: named meshes in groups, most of them with a geometry of their own.

import {
  BoxGeometry,
  type BufferGeometry,
  type ColorRepresentation,
  CylinderGeometry,
  Group,
  Mesh,
  MeshStandardMaterial,
  type Object3D,
  SphereGeometry,
  Vector3,
} from 'three/webgpu';
import { seededRandom } from '../scene/layout.js';
import { createModel, type Model } from './model.js';

type Triple = readonly [number, number, number];

const STREET = 12;
const PLOT = 12;
/** Along each side of a block. */
const PLOTS = 3;
const BLOCK = PLOTS * PLOT;
const PITCH = BLOCK + STREET;
const STOREY = 3;
const KERB = 0.15;

const WALLS = ['#e8d5b5', '#d9a07e', '#c9d6c3', '#f0e6d6', '#b9c4d6', '#dfb9ae', '#e6c57c'];
const ROOFS = ['#9c4a35', '#7d3f32', '#545b6b'];
const LEAVES = ['#4f7d3a', '#6b9440', '#3f6b3c'];
const PAINTS = ['#c0392b', '#2e6da4', '#e8e8e8', '#e2b33c', '#30343b'];
const WOOD = '#6b4a2f';
const IRON = '#2b2e35';

function named<Made extends Object3D>(object: Made, name: string, [x, y, z]: Triple): Made {
  object.name = name;
  object.position.set(x, y, z);
  return object;
}

class Builder {
  private readonly random = seededRandom(7);
  private readonly materials = new Map<ColorRepresentation, MeshStandardMaterial>();
  private readonly wheel = new CylinderGeometry(0.35, 0.35, 1.9, 24).rotateX(Math.PI / 2);
  private houses = 0;

  block(x: number, z: number): Group {
    const block = named(new Group(), '', [x, 0, z]);
    block.add(this.box('Road', '#4a4d55', [PITCH, 0.2, PITCH], [0, -0.2, 0]));
    block.add(this.box('Pavement', '#a9a59c', [BLOCK + 4, KERB + 0.1, BLOCK + 4], [0, -0.1, 0]));
    block.add(this.tree([0, KERB, 0], 2));
    for (let side = 0; side < 4; side++) {
      const row = new Group().rotateY((side * Math.PI) / 2);
      for (let plot = 0; plot < PLOTS - 1; plot++) {
        const along = (plot - 1) * PLOT;
        row.add(this.house([along, KERB, PLOT]));
        row.add(this.tree([along + PLOT / 2, KERB, BLOCK / 2 + 1], 1));
      }
      row.add(this.car([this.between(-14, 14), 0, BLOCK / 2 + 3.4]));
      block.add(row);
    }
    return block;
  }

  private house(place: Triple): Group {
    const house = named(new Group(), `House ${++this.houses}`, place);
    const storeys = 2 + Math.floor(this.between(0, 3));
    const width = this.between(9.5, 11);
    const depth = this.between(8.5, 10);
    const height = storeys * STOREY;
    house.add(this.box('Walls', this.oneOf(WALLS), [width, height, depth], [0, 0, 0]));
    house.add(this.roof(width, depth, height));
    house.add(this.box('Chimney', '#8a5a48', [0.7, 3.2, 0.7], [width / 4, height, -1]));
    for (let storey = 0; storey < storeys; storey++) {
      const floor = storey * STOREY;
      for (const across of [-1, 0, 1]) {
        const x = (across * width) / 3.3;
        // A window goes right through, and so shows at the front and at the back.
        if (storey > 0 || across !== 0)
          house.add(this.box('Window', '#33475f', [1.3, 1.4, depth + 0.16], [x, floor + 1, 0]));
        else house.add(this.box('Door', WOOD, [1.2, 2.3, 0.2], [0, 0.01, depth / 2]));
      }
      house.add(this.box('Window', '#33475f', [width + 0.16, 1.3, 1.3], [0, floor + 1.05, -1.9]));
      house.add(this.table([this.between(-2, 2), floor + 0.1, this.between(0, 2)]));
    }
    return house;
  }

  private roof(width: number, depth: number, height: number): Mesh {
    const pyramid = new CylinderGeometry(0.12, Math.SQRT1_2, 1, 4).rotateY(Math.PI / 4);
    const geometry = pyramid.scale(width + 1, 2.6, depth + 1).toNonIndexed();
    geometry.computeVertexNormals();
    return this.mesh('Roof', this.oneOf(ROOFS), geometry, [0, height + 1.25, 0]);
  }

  /** It is indoors, where only occlusion can tell that it does not show. */
  private table(place: Triple): Group {
    const radius = this.between(0.6, 0.9);
    return named(new Group(), 'Table', place).add(
      this.mesh('Top', WOOD, new CylinderGeometry(radius, radius * 0.8, 0.7, 24), [0, 0.35, 0]),
      this.mesh('Vase', this.oneOf(PAINTS), new SphereGeometry(radius / 4, 16, 10), [0, 0.85, 0]),
    );
  }

  private tree(place: Triple, scale: number): Group {
    const radius = scale * this.between(1.3, 1.9);
    const stem = scale * 3;
    const crown = new SphereGeometry(radius, 24, 16).scale(1, 1.25, 1);
    return named(new Group(), 'Tree', place).add(
      this.mesh('Trunk', WOOD, new CylinderGeometry(0.15, 0.25, stem, 10), [0, stem / 2, 0]),
      this.mesh('Crown', this.oneOf(LEAVES), crown, [0, stem + radius, 0]),
    );
  }

  private car(place: Triple): Group {
    const length = this.between(3.8, 4.6);
    return named(new Group(), 'Car', place).add(
      this.box('Body', this.oneOf(PAINTS), [length, 0.7, 1.8], [0, 0.3, 0]),
      this.box('Cabin', '#33475f', [length / 2, 0.6, 1.6], [-0.2, 0.95, 0]),
      ...[-1, 1].map((end) => this.mesh('Wheels', IRON, this.wheel, [end * 1.3, 0.35, 0])),
    );
  }

  /** It stands on its place. */
  private box(name: string, color: string, size: Triple, [x, y, z]: Triple): Mesh {
    return this.mesh(name, color, new BoxGeometry(...size), [x, y + size[1] / 2, z]);
  }

  private mesh(name: string, color: string, geometry: BufferGeometry, place: Triple): Mesh {
    if (!this.materials.has(color))
      this.materials.set(color, new MeshStandardMaterial({ color, roughness: 0.85 }));
    return named(new Mesh(geometry, this.materials.get(color)), name, place);
  }

  private between(low: number, high: number): number {
    return low + (high - low) * this.random();
  }

  private oneOf(colors: readonly string[]): string {
    return colors[Math.floor(this.between(0, colors.length))];
  }
}

/** Yields its progress. `side` counts the blocks along each side. */
export function* buildTown(side: number): Generator<number, Model> {
  const builder = new Builder();
  const root = new Group();
  const placeOf = (step: number): number => (step - (side - 1) / 2) * PITCH;
  for (let block = 0; block < side ** 2; block++) {
    root.add(builder.block(placeOf(block % side), placeOf(Math.floor(block / side))));
    yield block / side ** 2;
  }
  const street = placeOf(Math.floor(side / 2) - 0.5);
  const target = new Vector3(street, 4, street - PITCH / 4);
  return createModel('A generated town', root, {
    orbit: { eye: new Vector3(9, 24, 56).add(target), target },
    walk: { eye: new Vector3(street, 1.7, street + PITCH), target: target.clone().setY(1.7) },
  });
}
