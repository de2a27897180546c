// Makes the nodes of changed clusters right again, and those of all groups.
// #include ./writable.wgsl

// Covers the three sums that give a corner.
const CORNER_PAD = 0x1p-21f;
const BLANK_NODE = Node(vec3f(INVALID_EXTENT), 0x1p64f, vec3f(-INVALID_EXTENT), 0.0, vec2u(), 0u, 0xffffffffu, 0u, 0u);

fn with_members(cluster: u32) -> Node {
  var node = BLANK_NODE;
  var least_mesh = MIXED_MESHES;
  for (var index = 0u; index < CLUSTER_SIZE; index++) {
    let slot = cluster * CLUSTER_SIZE + index;
    if directory[slot] == 0u {
      continue;
    }
    let entry = entry_of(id_in(slot));
    let mesh = mesh_in(entry);
    if entry >= DRIVEN || slot_boxes[slot].extent_x >= 0.0 {
      let layers = layers_of(id_in(slot));
      node.live |= select(vec2u(), vec2u(1u << (index % 32u)), vec2u(index / 32u) == vec2u(0u, 1u));
      let unknown = select(0u, 0xffffffffu, (entry & DRIVEN_LAYERS) != 0u);
      node.some_layers |= layers | unknown;
      node.all_layers &= layers & ~unknown;
      node.has_driven |= entry & DRIVEN;
      node.mesh = max(node.mesh, mesh);
      least_mesh = min(least_mesh, mesh);
    }
  }
  node.mesh = select(MIXED_MESHES, node.mesh, least_mesh == node.mesh);
  return node;
}

fn enclose(a: Node, low: vec3f, high: vec3f, least_radius: f32, greatest_radius: f32) -> Node {
  var node = a;
  node.min = min(a.min, low);
  node.max = max(a.max, high);
  node.least_radius = min(a.least_radius, least_radius);
  node.greatest_radius = max(a.greatest_radius, greatest_radius);
  return node;
}

fn with_bounds(cluster: u32, members: Node) -> Node {
  var node = members;
  node.min = BLANK_NODE.min;
  node.max = BLANK_NODE.max;
  node.least_radius = BLANK_NODE.least_radius;
  node.greatest_radius = BLANK_NODE.greatest_radius;
  if node.has_driven != 0u {
    // It reaches everywhere, and so is always undecided.
    return enclose(node, BLANK_NODE.max, BLANK_NODE.min, 0.0, 0.0);
  }
  for (var half = 0u; half < 2u; half++) {
    for (var left = select(members.live.x, members.live.y, half == 1u); left != 0u; left &= left - 1u) {
      let slot = cluster * CLUSTER_SIZE + half * 32u + lowest_bit(left);
      let box = stored_box(slot);
      let low = low_part(slot);
      let reach = box.extents + CORNER_PAD * (abs(box.center) + abs(low) + box.extents);
      let radius = length(box.extents);
      node = enclose(node, box.center + low - reach, box.center + low + reach, radius, radius);
    }
  }
  return node;
}

fn fit_cluster(cluster: u32) {
  let known = atomicExchange(&fresh[cluster], FRESH_BOXES | FRESH_MEMBERS);
  if ((known & FRESH_MEMBERS) == 0u) {
    nodes[cluster] = with_members(cluster);
  }
  if ((known & FRESH_BOXES) == 0u) {
    nodes[cluster] = with_bounds(cluster, nodes[cluster]);
  }
}

// Only a group's bounds are used.
fn fit_group(group: u32) {
  var low = BLANK_NODE.min;
  var high = BLANK_NODE.max;
  for (var index = 0u; index < GROUP_CLUSTERS; index++) {
    low = min(low, nodes[group * GROUP_CLUSTERS + index].min);
    high = max(high, nodes[group * GROUP_CLUSTERS + index].max);
  }
  nodes[scene.cluster_count + group].min = low;
  nodes[scene.cluster_count + group].max = high;
}

// A thread a cluster. No group lies across two workgroups.
@compute @workgroup_size(64)
fn fit_nodes(@builtin(global_invocation_id) id: vec3u) {
  let is_cluster = id.x < scene.cluster_count;
  if is_cluster {
    fit_cluster(id.x);
  }
  storageBarrier();
  if is_cluster && id.x % GROUP_CLUSTERS == 0u {
    fit_group(id.x / GROUP_CLUSTERS);
  }
}
