// Made by `npm run reflect`. Do not edit.

declare module '*/build-pyramid.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      reduce_depth: { resources: 'pyramid' | 'depth' | 'levels'; constants: never };
      reduce_layer: {
        resources: 'pyramid' | 'depth_layers' | 'levels' | 'layer';
        constants: never;
      };
      reduce_samples: { resources: 'pyramid' | 'depth_samples' | 'levels'; constants: never };
      reduce_levels: { resources: 'pyramid' | 'levels'; constants: never };
    };
    structs: {
      Levels: {
        first: number | boolean;
        width: number | boolean;
        height: number | boolean;
        shift: number | boolean;
        count: number | boolean;
        first_start: number | boolean;
        is_reversed: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/gather.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      gather_matrices: {
        resources:
          | 'scene'
          | 'lows'
          | 'work'
          | 'ids'
          | 'gathered_matrices'
          | 'columns'
          | 'view_params'
          | 'gather'
          | 'record_window';
        constants: 'PACKED' | 'PRECISE' | 'GROUP_CLUSTERS' | 'LODS' | 'CAMERA_RELATIVE';
      };
      gather_words: {
        resources:
          | 'scene'
          | 'work'
          | 'ids'
          | 'gathered_words'
          | 'record_words'
          | 'view_params'
          | 'gather'
          | 'record_window';
        constants: 'PACKED' | 'GROUP_CLUSTERS' | 'LODS';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      ViewState: { counters: ArrayLike<number>; history: ArrayLike<number> };
      ViewParams: {
        frustum: ArrayLike<number>;
        origin: Record<'x' | 'y' | 'z', number>;
        layers: number | boolean;
        eye: Record<'x' | 'y' | 'z', number>;
        pixel_scale: number | boolean;
        lod_eye: Record<'x' | 'y' | 'z', number>;
        lod_pixel_scale: number | boolean;
        perspective: number | boolean;
        lod_perspective: number | boolean;
        max_distance: number | boolean;
        max_inverse_size: number | boolean;
        band: ArrayLike<number>;
        lod_scale: number | boolean;
        margin: number | boolean;
        lod_margin: number | boolean;
        draws_all_early: number | boolean;
        frame: number | boolean;
        tested: number | boolean;
        lod_stride: number | boolean;
        max_visible: number | boolean;
        range_step: number | boolean;
        totals_stride: number | boolean;
        first_mask: number | boolean;
        first_listed: number | boolean;
        is_sorted: number | boolean;
        forward: Record<'x' | 'y' | 'z', number>;
        draws_all_late: number | boolean;
        history_words: number | boolean;
        first_run: number | boolean;
        is_frozen: number | boolean;
        has_receivers: number | boolean;
        casters: ArrayLike<number>;
      };
      Gather: {
        eye_high: Record<'x' | 'y' | 'z', number>;
        first: number | boolean;
        eye_low: Record<'x' | 'y' | 'z', number>;
        count: number | boolean;
        lod: number | boolean;
      };
      RecordWindow: {
        first_id: number | boolean;
        count: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/copy-indices.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      copy_indices: {
        resources:
          | 'batches'
          | 'batch_of'
          | 'spans'
          | 'numbers'
          | 'source'
          | 'merged'
          | 'args'
          | 'numbering'
          | 'copy';
        constants: never;
      };
    };
    structs: {
      Batch: {
        mesh: number | boolean;
        first_block: number | boolean;
        end_block: number | boolean;
        lod_blocks: number | boolean;
        start: number | boolean;
        room: number | boolean;
        first_draw: number | boolean;
        corners: number | boolean;
        index_bytes: number | boolean;
      };
      IndexSpan: {
        first: number | boolean;
        count: number | boolean;
        base_vertex: number | boolean;
      };
      Numbering: {
        block_count: number | boolean;
        first_entry: number | boolean;
        spans_an_id: number | boolean;
      };
      Copy: {
        first_output: number | boolean;
        output_length: number | boolean;
        first_source_word: number | boolean;
        draw_count: number | boolean;
        is_late: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/count-indices.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      count_indices: {
        resources:
          | 'batches'
          | 'batch_of'
          | 'spans'
          | 'numbers'
          | 'ids'
          | 'bins'
          | 'columns'
          | 'numbering'
          | 'lists'
          | 'record_window';
        constants: 'BIN_WORDS';
      };
    };
    structs: {
      Batch: {
        mesh: number | boolean;
        first_block: number | boolean;
        end_block: number | boolean;
        lod_blocks: number | boolean;
        start: number | boolean;
        room: number | boolean;
        first_draw: number | boolean;
        corners: number | boolean;
        index_bytes: number | boolean;
      };
      IndexSpan: {
        first: number | boolean;
        count: number | boolean;
        base_vertex: number | boolean;
      };
      Numbering: {
        block_count: number | boolean;
        first_entry: number | boolean;
        spans_an_id: number | boolean;
      };
      Lists: {
        lod_count: number | boolean;
        lod_stride: number | boolean;
        first_range_start: number | boolean;
      };
      RecordWindow: {
        first_id: number | boolean;
        count: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/expand-early.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      expand: {
        resources:
          | 'scene'
          | 'lows'
          | 'state'
          | 'work'
          | 'meshlet_table'
          | 'meshlet_list'
          | 'own_bounds'
          | 'meshlet_history'
          | 'columns'
          | 'view_params'
          | 'meshlet_params'
          | 'record_window';
        constants: 'PACKED' | 'PRECISE' | 'LODS' | 'OWN_BOUNDS' | 'OCCLUSION';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      ViewState: { counters: ArrayLike<number>; history: ArrayLike<number> };
      ViewParams: {
        frustum: ArrayLike<number>;
        origin: Record<'x' | 'y' | 'z', number>;
        layers: number | boolean;
        eye: Record<'x' | 'y' | 'z', number>;
        pixel_scale: number | boolean;
        lod_eye: Record<'x' | 'y' | 'z', number>;
        lod_pixel_scale: number | boolean;
        perspective: number | boolean;
        lod_perspective: number | boolean;
        max_distance: number | boolean;
        max_inverse_size: number | boolean;
        band: ArrayLike<number>;
        lod_scale: number | boolean;
        margin: number | boolean;
        lod_margin: number | boolean;
        draws_all_early: number | boolean;
        frame: number | boolean;
        tested: number | boolean;
        lod_stride: number | boolean;
        max_visible: number | boolean;
        range_step: number | boolean;
        totals_stride: number | boolean;
        first_mask: number | boolean;
        first_listed: number | boolean;
        is_sorted: number | boolean;
        forward: Record<'x' | 'y' | 'z', number>;
        draws_all_late: number | boolean;
        history_words: number | boolean;
        first_run: number | boolean;
        is_frozen: number | boolean;
        has_receivers: number | boolean;
        casters: ArrayLike<number>;
      };
      MeshletParams: {
        first_source: number | boolean;
        first_batch: number | boolean;
        sources: number | boolean;
        batches: number | boolean;
        threads: number | boolean;
        first_rank: number | boolean;
        first_sum: number | boolean;
        sums_stride: number | boolean;
        first_count: number | boolean;
        first_mask: number | boolean;
        kept_words: number | boolean;
        is_writing: number | boolean;
        tests_cones: number | boolean;
      };
      RecordWindow: {
        first_id: number | boolean;
        count: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/expand-late.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      expand: {
        resources:
          | 'scene'
          | 'lows'
          | 'state'
          | 'work'
          | 'meshlet_table'
          | 'meshlet_list'
          | 'own_bounds'
          | 'meshlet_history'
          | 'columns'
          | 'view_params'
          | 'projection'
          | 'levels'
          | 'meshlet_params'
          | 'record_window';
        constants: 'PRECISE' | 'LODS' | 'PACKED' | 'OWN_BOUNDS' | 'OCCLUSION';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      ViewState: { counters: ArrayLike<number>; history: ArrayLike<number> };
      ViewParams: {
        frustum: ArrayLike<number>;
        origin: Record<'x' | 'y' | 'z', number>;
        layers: number | boolean;
        eye: Record<'x' | 'y' | 'z', number>;
        pixel_scale: number | boolean;
        lod_eye: Record<'x' | 'y' | 'z', number>;
        lod_pixel_scale: number | boolean;
        perspective: number | boolean;
        lod_perspective: number | boolean;
        max_distance: number | boolean;
        max_inverse_size: number | boolean;
        band: ArrayLike<number>;
        lod_scale: number | boolean;
        margin: number | boolean;
        lod_margin: number | boolean;
        draws_all_early: number | boolean;
        frame: number | boolean;
        tested: number | boolean;
        lod_stride: number | boolean;
        max_visible: number | boolean;
        range_step: number | boolean;
        totals_stride: number | boolean;
        first_mask: number | boolean;
        first_listed: number | boolean;
        is_sorted: number | boolean;
        forward: Record<'x' | 'y' | 'z', number>;
        draws_all_late: number | boolean;
        history_words: number | boolean;
        first_run: number | boolean;
        is_frozen: number | boolean;
        has_receivers: number | boolean;
        casters: ArrayLike<number>;
      };
      Projection: {
        clip: ArrayLike<number>;
        viewport: ArrayLike<number>;
        depth_step: number | boolean;
        margin: number | boolean;
      };
      Levels: {
        first: number | boolean;
        width: number | boolean;
        height: number | boolean;
        shift: number | boolean;
        count: number | boolean;
        first_start: number | boolean;
        is_reversed: number | boolean;
      };
      MeshletParams: {
        first_source: number | boolean;
        first_batch: number | boolean;
        sources: number | boolean;
        batches: number | boolean;
        threads: number | boolean;
        first_rank: number | boolean;
        first_sum: number | boolean;
        sums_stride: number | boolean;
        first_count: number | boolean;
        first_mask: number | boolean;
        kept_words: number | boolean;
        is_writing: number | boolean;
        tests_cones: number | boolean;
      };
      RecordWindow: {
        first_id: number | boolean;
        count: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/expand.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      expand: {
        resources:
          | 'scene'
          | 'lows'
          | 'state'
          | 'work'
          | 'meshlet_table'
          | 'meshlet_list'
          | 'own_bounds'
          | 'meshlet_history'
          | 'columns'
          | 'view_params'
          | 'meshlet_params'
          | 'record_window';
        constants: 'PACKED' | 'PRECISE' | 'LODS' | 'OWN_BOUNDS' | 'OCCLUSION';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      ViewState: { counters: ArrayLike<number>; history: ArrayLike<number> };
      ViewParams: {
        frustum: ArrayLike<number>;
        origin: Record<'x' | 'y' | 'z', number>;
        layers: number | boolean;
        eye: Record<'x' | 'y' | 'z', number>;
        pixel_scale: number | boolean;
        lod_eye: Record<'x' | 'y' | 'z', number>;
        lod_pixel_scale: number | boolean;
        perspective: number | boolean;
        lod_perspective: number | boolean;
        max_distance: number | boolean;
        max_inverse_size: number | boolean;
        band: ArrayLike<number>;
        lod_scale: number | boolean;
        margin: number | boolean;
        lod_margin: number | boolean;
        draws_all_early: number | boolean;
        frame: number | boolean;
        tested: number | boolean;
        lod_stride: number | boolean;
        max_visible: number | boolean;
        range_step: number | boolean;
        totals_stride: number | boolean;
        first_mask: number | boolean;
        first_listed: number | boolean;
        is_sorted: number | boolean;
        forward: Record<'x' | 'y' | 'z', number>;
        draws_all_late: number | boolean;
        history_words: number | boolean;
        first_run: number | boolean;
        is_frozen: number | boolean;
        has_receivers: number | boolean;
        casters: ArrayLike<number>;
      };
      MeshletParams: {
        first_source: number | boolean;
        first_batch: number | boolean;
        sources: number | boolean;
        batches: number | boolean;
        threads: number | boolean;
        first_rank: number | boolean;
        first_sum: number | boolean;
        sums_stride: number | boolean;
        first_count: number | boolean;
        first_mask: number | boolean;
        kept_words: number | boolean;
        is_writing: number | boolean;
        tests_cones: number | boolean;
      };
      RecordWindow: {
        first_id: number | boolean;
        count: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/plan-meshlets.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      count_words: {
        resources:
          | 'scene'
          | 'mesh_slots'
          | 'state'
          | 'work'
          | 'meshlet_table'
          | 'view_params'
          | 'meshlet_params';
        constants: 'GROUP_CLUSTERS' | 'LODS' | 'BY_ID' | 'IS_LATE';
      };
      write_batches: {
        resources: 'state' | 'work' | 'meshlet_table' | 'bins' | 'view_params' | 'meshlet_params';
        constants: 'PACKED' | 'BIN_WORDS' | 'IS_LATE';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      ViewState: { counters: ArrayLike<number>; history: ArrayLike<number> };
      ViewParams: {
        frustum: ArrayLike<number>;
        origin: Record<'x' | 'y' | 'z', number>;
        layers: number | boolean;
        eye: Record<'x' | 'y' | 'z', number>;
        pixel_scale: number | boolean;
        lod_eye: Record<'x' | 'y' | 'z', number>;
        lod_pixel_scale: number | boolean;
        perspective: number | boolean;
        lod_perspective: number | boolean;
        max_distance: number | boolean;
        max_inverse_size: number | boolean;
        band: ArrayLike<number>;
        lod_scale: number | boolean;
        margin: number | boolean;
        lod_margin: number | boolean;
        draws_all_early: number | boolean;
        frame: number | boolean;
        tested: number | boolean;
        lod_stride: number | boolean;
        max_visible: number | boolean;
        range_step: number | boolean;
        totals_stride: number | boolean;
        first_mask: number | boolean;
        first_listed: number | boolean;
        is_sorted: number | boolean;
        forward: Record<'x' | 'y' | 'z', number>;
        draws_all_late: number | boolean;
        history_words: number | boolean;
        first_run: number | boolean;
        is_frozen: number | boolean;
        has_receivers: number | boolean;
        casters: ArrayLike<number>;
      };
      MeshletParams: {
        first_source: number | boolean;
        first_batch: number | boolean;
        sources: number | boolean;
        batches: number | boolean;
        threads: number | boolean;
        first_rank: number | boolean;
        first_sum: number | boolean;
        sums_stride: number | boolean;
        first_count: number | boolean;
        first_mask: number | boolean;
        kept_words: number | boolean;
        is_writing: number | boolean;
        tests_cones: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/rank-ids.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      rank_ids: {
        resources: 'scene' | 'state' | 'work' | 'view_params';
        constants: 'GROUP_CLUSTERS' | 'LODS';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      ViewState: { counters: ArrayLike<number>; history: ArrayLike<number> };
      ViewParams: {
        frustum: ArrayLike<number>;
        origin: Record<'x' | 'y' | 'z', number>;
        layers: number | boolean;
        eye: Record<'x' | 'y' | 'z', number>;
        pixel_scale: number | boolean;
        lod_eye: Record<'x' | 'y' | 'z', number>;
        lod_pixel_scale: number | boolean;
        perspective: number | boolean;
        lod_perspective: number | boolean;
        max_distance: number | boolean;
        max_inverse_size: number | boolean;
        band: ArrayLike<number>;
        lod_scale: number | boolean;
        margin: number | boolean;
        lod_margin: number | boolean;
        draws_all_early: number | boolean;
        frame: number | boolean;
        tested: number | boolean;
        lod_stride: number | boolean;
        max_visible: number | boolean;
        range_step: number | boolean;
        totals_stride: number | boolean;
        first_mask: number | boolean;
        first_listed: number | boolean;
        is_sorted: number | boolean;
        forward: Record<'x' | 'y' | 'z', number>;
        draws_all_late: number | boolean;
        history_words: number | boolean;
        first_run: number | boolean;
        is_frozen: number | boolean;
        has_receivers: number | boolean;
        casters: ArrayLike<number>;
      };
    };
  }>;
  export default kernel;
}

declare module '*/drive-scene.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      take_matrices: {
        resources:
          | 'scene'
          | 'meshes'
          | 'directory'
          | 'slot_boxes'
          | 'lows'
          | 'kept_columns'
          | 'own_bounds'
          | 'columns'
          | 'kept'
          | 'record_window';
        constants: 'PRECISE' | 'OWN_BOUNDS' | 'KEEPS_MATRICES';
      };
      take_bounds: {
        resources: 'scene' | 'directory' | 'own_bounds' | 'record_words' | 'record_window';
        constants: never;
      };
      take_layers: {
        resources: 'scene' | 'directory' | 'record_words' | 'record_window';
        constants: never;
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      Kept: { first_column: number | boolean };
      RecordWindow: {
        first_id: number | boolean;
        count: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/edit-scene.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      load_entries: { resources: 'scene' | 'directory' | 'loading'; constants: never };
      shift_slots: { resources: 'scene' | 'directory' | 'edit' | 'shifts'; constants: never };
      relocate: {
        resources: 'scene' | 'mesh_slots' | 'directory' | 'fresh' | 'indices' | 'values' | 'edit';
        constants: never;
      };
      flag_entries: { resources: 'scene' | 'directory' | 'edit'; constants: never };
      fill_slots: {
        resources: 'scene' | 'directory' | 'fresh' | 'indices' | 'edit';
        constants: never;
      };
      make_boxes: {
        resources:
          | 'scene'
          | 'meshes'
          | 'directory'
          | 'slot_boxes'
          | 'lows'
          | 'fresh'
          | 'indices'
          | 'own_bounds'
          | 'columns'
          | 'edit'
          | 'record_window';
        constants: 'PRECISE' | 'OWN_BOUNDS';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      Edit: {
        kind: number | boolean;
        first: number | boolean;
        count: number | boolean;
        flags: number | boolean;
      };
      Load: {
        count: number | boolean;
        capacity: number | boolean;
        base: number | boolean;
        first_bit_word: number | boolean;
      };
      RecordWindow: {
        first_id: number | boolean;
        count: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/fit-scene.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      fit_nodes: {
        resources: 'scene' | 'nodes' | 'directory' | 'slot_boxes' | 'lows' | 'fresh';
        constants: 'PRECISE' | 'GROUP_CLUSTERS';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
    };
  }>;
  export default kernel;
}

declare module '*/sort-scene.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      locate_instances: {
        resources:
          | 'scene'
          | 'meshes'
          | 'directory'
          | 'movers'
          | 'own_bounds'
          | 'columns'
          | 'points'
          | 'record_window';
        constants: 'OWN_BOUNDS';
      };
      key_by_mesh: { resources: 'scene' | 'directory' | 'pairs' | 'ordering'; constants: never };
      assign_slots: {
        resources: 'scene' | 'mesh_slots' | 'directory' | 'pairs' | 'ordering' | 'mesh_ranks';
        constants: never;
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      Ordering: { count: number | boolean; sorted: number | boolean };
      RecordWindow: {
        first_id: number | boolean;
        count: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/sort-draws.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      key_by_depth: {
        resources:
          | 'scene'
          | 'directory'
          | 'slot_boxes'
          | 'lows'
          | 'work'
          | 'pairs'
          | 'pair_count'
          | 'view_params';
        constants: 'PRECISE' | 'GROUP_CLUSTERS' | 'LODS' | 'BACK_TO_FRONT';
      };
      key_by_bin: {
        resources:
          | 'scene'
          | 'directory'
          | 'state'
          | 'work'
          | 'pairs'
          | 'spare'
          | 'pair_count'
          | 'view_params';
        constants: 'PACKED' | 'GROUP_CLUSTERS' | 'LODS' | 'IS_LATE' | 'BACK_TO_FRONT';
      };
      key_ids_by_bin: {
        resources: 'scene' | 'directory' | 'work' | 'pairs' | 'pair_count' | 'view_params';
        constants: 'GROUP_CLUSTERS' | 'LODS';
      };
      write_sorted: {
        resources:
          | 'scene'
          | 'state'
          | 'work'
          | 'ranges'
          | 'ids'
          | 'bins'
          | 'pairs'
          | 'pair_count'
          | 'view_params';
        constants:
          | 'PACKED'
          | 'BIN_WORDS'
          | 'GROUP_CLUSTERS'
          | 'LODS'
          | 'IS_LATE'
          | 'GATHERS'
          | 'BACK_TO_FRONT';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      ViewState: { counters: ArrayLike<number>; history: ArrayLike<number> };
      ViewParams: {
        frustum: ArrayLike<number>;
        origin: Record<'x' | 'y' | 'z', number>;
        layers: number | boolean;
        eye: Record<'x' | 'y' | 'z', number>;
        pixel_scale: number | boolean;
        lod_eye: Record<'x' | 'y' | 'z', number>;
        lod_pixel_scale: number | boolean;
        perspective: number | boolean;
        lod_perspective: number | boolean;
        max_distance: number | boolean;
        max_inverse_size: number | boolean;
        band: ArrayLike<number>;
        lod_scale: number | boolean;
        margin: number | boolean;
        lod_margin: number | boolean;
        draws_all_early: number | boolean;
        frame: number | boolean;
        tested: number | boolean;
        lod_stride: number | boolean;
        max_visible: number | boolean;
        range_step: number | boolean;
        totals_stride: number | boolean;
        first_mask: number | boolean;
        first_listed: number | boolean;
        is_sorted: number | boolean;
        forward: Record<'x' | 'y' | 'z', number>;
        draws_all_late: number | boolean;
        history_words: number | boolean;
        first_run: number | boolean;
        is_frozen: number | boolean;
        has_receivers: number | boolean;
        casters: ArrayLike<number>;
      };
    };
  }>;
  export default kernel;
}

declare module '*/test-early.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      test_together: {
        resources:
          | 'scene'
          | 'meshes'
          | 'nodes'
          | 'directory'
          | 'slot_boxes'
          | 'lows'
          | 'state'
          | 'work'
          | 'lod_history'
          | 'view_params';
        constants:
          | 'PRECISE'
          | 'GROUP_CLUSTERS'
          | 'LODS'
          | 'MEASURES'
          | 'HAS_MARGIN'
          | 'HYSTERESIS'
          | 'OCCLUSION'
          | 'LISTS_EARLY_AGAIN'
          | 'BY_ID'
          | 'STAGED';
      };
      test_alone: {
        resources:
          | 'scene'
          | 'meshes'
          | 'nodes'
          | 'directory'
          | 'slot_boxes'
          | 'lows'
          | 'state'
          | 'work'
          | 'lod_history'
          | 'view_params';
        constants:
          | 'PRECISE'
          | 'GROUP_CLUSTERS'
          | 'LODS'
          | 'MEASURES'
          | 'HAS_MARGIN'
          | 'HYSTERESIS'
          | 'OCCLUSION'
          | 'LISTS_EARLY_AGAIN'
          | 'BY_ID'
          | 'STAGED';
      };
      roll_history: {
        resources: 'state' | 'late_bins' | 'view_params' | 'bin_count';
        constants: 'BIN_WORDS';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      ViewState: { counters: ArrayLike<number>; history: ArrayLike<number> };
      ViewParams: {
        frustum: ArrayLike<number>;
        origin: Record<'x' | 'y' | 'z', number>;
        layers: number | boolean;
        eye: Record<'x' | 'y' | 'z', number>;
        pixel_scale: number | boolean;
        lod_eye: Record<'x' | 'y' | 'z', number>;
        lod_pixel_scale: number | boolean;
        perspective: number | boolean;
        lod_perspective: number | boolean;
        max_distance: number | boolean;
        max_inverse_size: number | boolean;
        band: ArrayLike<number>;
        lod_scale: number | boolean;
        margin: number | boolean;
        lod_margin: number | boolean;
        draws_all_early: number | boolean;
        frame: number | boolean;
        tested: number | boolean;
        lod_stride: number | boolean;
        max_visible: number | boolean;
        range_step: number | boolean;
        totals_stride: number | boolean;
        first_mask: number | boolean;
        first_listed: number | boolean;
        is_sorted: number | boolean;
        forward: Record<'x' | 'y' | 'z', number>;
        draws_all_late: number | boolean;
        history_words: number | boolean;
        first_run: number | boolean;
        is_frozen: number | boolean;
        has_receivers: number | boolean;
        casters: ArrayLike<number>;
      };
    };
  }>;
  export default kernel;
}

declare module '*/test-instances.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      test_together: {
        resources:
          | 'scene'
          | 'meshes'
          | 'nodes'
          | 'directory'
          | 'slot_boxes'
          | 'lows'
          | 'state'
          | 'work'
          | 'lod_history'
          | 'view_params';
        constants:
          | 'PRECISE'
          | 'GROUP_CLUSTERS'
          | 'LODS'
          | 'MEASURES'
          | 'HAS_MARGIN'
          | 'HYSTERESIS'
          | 'OCCLUSION'
          | 'LISTS_EARLY_AGAIN'
          | 'BY_ID'
          | 'STAGED';
      };
      test_alone: {
        resources:
          | 'scene'
          | 'meshes'
          | 'nodes'
          | 'directory'
          | 'slot_boxes'
          | 'lows'
          | 'state'
          | 'work'
          | 'lod_history'
          | 'view_params';
        constants:
          | 'PRECISE'
          | 'GROUP_CLUSTERS'
          | 'LODS'
          | 'MEASURES'
          | 'HAS_MARGIN'
          | 'HYSTERESIS'
          | 'OCCLUSION'
          | 'LISTS_EARLY_AGAIN'
          | 'BY_ID'
          | 'STAGED';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      ViewState: { counters: ArrayLike<number>; history: ArrayLike<number> };
      ViewParams: {
        frustum: ArrayLike<number>;
        origin: Record<'x' | 'y' | 'z', number>;
        layers: number | boolean;
        eye: Record<'x' | 'y' | 'z', number>;
        pixel_scale: number | boolean;
        lod_eye: Record<'x' | 'y' | 'z', number>;
        lod_pixel_scale: number | boolean;
        perspective: number | boolean;
        lod_perspective: number | boolean;
        max_distance: number | boolean;
        max_inverse_size: number | boolean;
        band: ArrayLike<number>;
        lod_scale: number | boolean;
        margin: number | boolean;
        lod_margin: number | boolean;
        draws_all_early: number | boolean;
        frame: number | boolean;
        tested: number | boolean;
        lod_stride: number | boolean;
        max_visible: number | boolean;
        range_step: number | boolean;
        totals_stride: number | boolean;
        first_mask: number | boolean;
        first_listed: number | boolean;
        is_sorted: number | boolean;
        forward: Record<'x' | 'y' | 'z', number>;
        draws_all_late: number | boolean;
        history_words: number | boolean;
        first_run: number | boolean;
        is_frozen: number | boolean;
        has_receivers: number | boolean;
        casters: ArrayLike<number>;
      };
    };
  }>;
  export default kernel;
}

declare module '*/test-late.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      test_together: {
        resources:
          | 'scene'
          | 'meshes'
          | 'nodes'
          | 'directory'
          | 'slot_boxes'
          | 'lows'
          | 'state'
          | 'work'
          | 'lod_history'
          | 'view_params'
          | 'projection'
          | 'levels';
        constants:
          | 'PRECISE'
          | 'GROUP_CLUSTERS'
          | 'LODS'
          | 'MEASURES'
          | 'HAS_MARGIN'
          | 'HYSTERESIS'
          | 'OCCLUSION'
          | 'LISTS_EARLY_AGAIN'
          | 'BY_ID'
          | 'STAGED';
      };
      test_alone: {
        resources:
          | 'scene'
          | 'meshes'
          | 'nodes'
          | 'directory'
          | 'slot_boxes'
          | 'lows'
          | 'state'
          | 'work'
          | 'lod_history'
          | 'view_params'
          | 'projection'
          | 'levels';
        constants:
          | 'PRECISE'
          | 'GROUP_CLUSTERS'
          | 'LODS'
          | 'MEASURES'
          | 'HAS_MARGIN'
          | 'HYSTERESIS'
          | 'OCCLUSION'
          | 'LISTS_EARLY_AGAIN'
          | 'BY_ID'
          | 'STAGED';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      ViewState: { counters: ArrayLike<number>; history: ArrayLike<number> };
      ViewParams: {
        frustum: ArrayLike<number>;
        origin: Record<'x' | 'y' | 'z', number>;
        layers: number | boolean;
        eye: Record<'x' | 'y' | 'z', number>;
        pixel_scale: number | boolean;
        lod_eye: Record<'x' | 'y' | 'z', number>;
        lod_pixel_scale: number | boolean;
        perspective: number | boolean;
        lod_perspective: number | boolean;
        max_distance: number | boolean;
        max_inverse_size: number | boolean;
        band: ArrayLike<number>;
        lod_scale: number | boolean;
        margin: number | boolean;
        lod_margin: number | boolean;
        draws_all_early: number | boolean;
        frame: number | boolean;
        tested: number | boolean;
        lod_stride: number | boolean;
        max_visible: number | boolean;
        range_step: number | boolean;
        totals_stride: number | boolean;
        first_mask: number | boolean;
        first_listed: number | boolean;
        is_sorted: number | boolean;
        forward: Record<'x' | 'y' | 'z', number>;
        draws_all_late: number | boolean;
        history_words: number | boolean;
        first_run: number | boolean;
        is_frozen: number | boolean;
        has_receivers: number | boolean;
        casters: ArrayLike<number>;
      };
      Projection: {
        clip: ArrayLike<number>;
        viewport: ArrayLike<number>;
        depth_step: number | boolean;
        margin: number | boolean;
      };
      Levels: {
        first: number | boolean;
        width: number | boolean;
        height: number | boolean;
        shift: number | boolean;
        count: number | boolean;
        first_start: number | boolean;
        is_reversed: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/copy-args.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: { copy_args: { resources: 'table' | 'bins'; constants: 'PACKED' | 'BIN_WORDS' } };
    structs: {};
  }>;
  export default kernel;
}

declare module '*/forget-lods.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      forget_lods: { resources: 'indices' | 'lod_history' | 'forgetting'; constants: never };
    };
    structs: { Forgetting: { count: number | boolean } };
  }>;
  export default kernel;
}

declare module '*/mark-drawn.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      copy_counts: { resources: 'bins' | 'totals' | 'drawn'; constants: never };
      mark_drawn: { resources: 'bins' | 'ids' | 'totals' | 'bits' | 'drawn'; constants: never };
      mark_runs: { resources: 'bins' | 'ids' | 'bits' | 'runs'; constants: never };
    };
    structs: {
      DrawnLayout: {
        mesh_count: number | boolean;
        lod_stride: number | boolean;
        totals_stride: number | boolean;
      };
      Runs: { first_bin: number | boolean; entry_words: number | boolean };
    };
  }>;
  export default kernel;
}

declare module '*/write-draws.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      write_draws: {
        resources:
          | 'scene'
          | 'mesh_slots'
          | 'nodes'
          | 'directory'
          | 'state'
          | 'work'
          | 'ranges'
          | 'ids'
          | 'bins'
          | 'view_params';
        constants:
          | 'PACKED'
          | 'BIN_WORDS'
          | 'GROUP_CLUSTERS'
          | 'LODS'
          | 'BY_ID'
          | 'STAGED'
          | 'IS_LATE'
          | 'GATHERS'
          | 'LANES';
      };
    };
    structs: {
      SceneLayout: {
        cluster_count: number | boolean;
        mesh_count: number | boolean;
        first_entry: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
      };
      MeshRecord: {
        center: Record<'x' | 'y' | 'z', number>;
        lod_count: number | boolean;
        extents: Record<'x' | 'y' | 'z', number>;
        by_size: number | boolean;
        first_thresholds: ArrayLike<number>;
        last_thresholds: ArrayLike<number>;
      };
      IndexRange: { first: number | boolean; end: number | boolean };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        least_radius: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        greatest_radius: number | boolean;
        live: ArrayLike<number>;
        some_layers: number | boolean;
        all_layers: number | boolean;
        mesh: number | boolean;
        has_driven: number | boolean;
      };
      SlotBox: {
        center_x: number | boolean;
        center_y: number | boolean;
        center_z: number | boolean;
        extent_x: number | boolean;
        extent_y: number | boolean;
        extent_z: number | boolean;
      };
      LowPart: { x: number | boolean; y: number | boolean; z: number | boolean };
      ViewState: { counters: ArrayLike<number>; history: ArrayLike<number> };
      ViewParams: {
        frustum: ArrayLike<number>;
        origin: Record<'x' | 'y' | 'z', number>;
        layers: number | boolean;
        eye: Record<'x' | 'y' | 'z', number>;
        pixel_scale: number | boolean;
        lod_eye: Record<'x' | 'y' | 'z', number>;
        lod_pixel_scale: number | boolean;
        perspective: number | boolean;
        lod_perspective: number | boolean;
        max_distance: number | boolean;
        max_inverse_size: number | boolean;
        band: ArrayLike<number>;
        lod_scale: number | boolean;
        margin: number | boolean;
        lod_margin: number | boolean;
        draws_all_early: number | boolean;
        frame: number | boolean;
        tested: number | boolean;
        lod_stride: number | boolean;
        max_visible: number | boolean;
        range_step: number | boolean;
        totals_stride: number | boolean;
        first_mask: number | boolean;
        first_listed: number | boolean;
        is_sorted: number | boolean;
        forward: Record<'x' | 'y' | 'z', number>;
        draws_all_late: number | boolean;
        history_words: number | boolean;
        first_run: number | boolean;
        is_frozen: number | boolean;
        has_receivers: number | boolean;
        casters: ArrayLike<number>;
      };
    };
  }>;
  export default kernel;
}

declare module '*/compact.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      count_groups: { resources: 'work' | 'totals' | 'mask' | 'rows'; constants: never };
      write_indices: {
        resources: 'work' | 'totals' | 'output' | 'mask' | 'rows';
        constants: never;
      };
    };
    structs: {
      MaskLayout: {
        words: number | boolean;
        groups: number | boolean;
        totals_stride: number | boolean;
      };
      Rows: {
        first_word: number | boolean;
        stride_words: number | boolean;
        count: number | boolean;
        transposed: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/radix-sort.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      count_together: {
        resources: 'unsorted' | 'tile_counts' | 'key_shift' | 'pair_count';
        constants: never;
      };
      place_together: {
        resources: 'unsorted' | 'sorted' | 'tile_counts' | 'key_shift' | 'pair_count';
        constants: never;
      };
      count_alone: {
        resources: 'unsorted' | 'tile_counts' | 'key_shift' | 'pair_count';
        constants: never;
      };
      place_alone: {
        resources: 'unsorted' | 'sorted' | 'tile_counts' | 'key_shift' | 'pair_count';
        constants: never;
      };
    };
    structs: {};
  }>;
  export default kernel;
}

declare module '*/scan.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: { scan: { resources: 'sums'; constants: never } };
    structs: {};
  }>;
  export default kernel;
}

declare module '*/scatter.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      scatter: { resources: 'indices' | 'values' | 'records' | 'part'; constants: 'RECORD_WORDS' };
    };
    structs: {
      Scatter: { count: number | boolean; first: number | boolean; length: number | boolean };
    };
  }>;
  export default kernel;
}

declare module '*/spatial-keys.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      pick_samples: { resources: 'grid' | 'points' | 'keys'; constants: never };
      rank_samples: { resources: 'grid' | 'points'; constants: never };
      lay_grid: { resources: 'grid'; constants: never };
      make_keys: { resources: 'grid' | 'points' | 'pairs' | 'keys'; constants: never };
    };
    structs: {
      Grid: {
        picks: ArrayLike<number>;
        ascending: ArrayLike<number>;
        knots: ArrayLike<number>;
        found: number | boolean;
      };
      KeyLayout: { count: number | boolean; bits: number | boolean };
    };
  }>;
  export default kernel;
}

declare module '*/classify.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      classify: {
        resources:
          | 'box_words'
          | 'box_quads'
          | 'anchors'
          | 'directory'
          | 'output'
          | 'window'
          | 'rows'
          | 'queries';
        constants: 'ROUND' | 'FORM' | 'PACKED' | 'LIVE' | 'LAYERED' | 'COUNT_PLANES';
      };
      classify_slots: {
        resources:
          | 'box_words'
          | 'box_quads'
          | 'anchors'
          | 'directory'
          | 'scattered'
          | 'window'
          | 'rows'
          | 'queries';
        constants: 'ROUND' | 'FORM' | 'PACKED' | 'LIVE' | 'LAYERED' | 'COUNT_PLANES';
      };
    };
    structs: {
      QuadWords: {
        a: ArrayLike<number>;
        b: ArrayLike<number>;
        c: ArrayLike<number>;
        d: ArrayLike<number>;
        e: ArrayLike<number>;
        f: ArrayLike<number>;
      };
      BoxWindow: {
        count: number | boolean;
        first: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
        layers: number | boolean;
      };
      Rows: {
        first_word: number | boolean;
        stride_words: number | boolean;
        count: number | boolean;
        transposed: number | boolean;
      };
      FrustumQuery: { frustum: ArrayLike<number>; origin: Record<'x' | 'y' | 'z', number> };
    };
  }>;
  export default kernel;
}

declare module '*/distance.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      distance_sq: {
        resources: 'box_words' | 'anchors' | 'directory' | 'output' | 'window' | 'rows' | 'queries';
        constants: 'FORM' | 'LIVE' | 'LAYERED';
      };
    };
    structs: {
      QuadWords: {
        a: ArrayLike<number>;
        b: ArrayLike<number>;
        c: ArrayLike<number>;
        d: ArrayLike<number>;
        e: ArrayLike<number>;
        f: ArrayLike<number>;
      };
      BoxWindow: {
        count: number | boolean;
        first: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
        layers: number | boolean;
      };
      Rows: {
        first_word: number | boolean;
        stride_words: number | boolean;
        count: number | boolean;
        transposed: number | boolean;
      };
      WorldPosition: {
        high: Record<'x' | 'y' | 'z', number>;
        low: Record<'x' | 'y' | 'z', number>;
      };
    };
  }>;
  export default kernel;
}

declare module '*/export-boxes.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      export_boxes: {
        resources: 'box_words' | 'anchors' | 'directory' | 'output' | 'window' | 'rows' | 'origin';
        constants: 'FORM' | 'LIVE' | 'LAYERED';
      };
    };
    structs: {
      QuadWords: {
        a: ArrayLike<number>;
        b: ArrayLike<number>;
        c: ArrayLike<number>;
        d: ArrayLike<number>;
        e: ArrayLike<number>;
        f: ArrayLike<number>;
      };
      BoxWindow: {
        count: number | boolean;
        first: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
        layers: number | boolean;
      };
      Rows: {
        first_word: number | boolean;
        stride_words: number | boolean;
        count: number | boolean;
        transposed: number | boolean;
      };
      WorldPosition: {
        high: Record<'x' | 'y' | 'z', number>;
        low: Record<'x' | 'y' | 'z', number>;
      };
    };
  }>;
  export default kernel;
}

declare module '*/fill-rows.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: { fill_rows: { resources: 'output' | 'fill' | 'rows'; constants: never } };
    structs: {
      Fill: { value: number | boolean };
      Rows: {
        first_word: number | boolean;
        stride_words: number | boolean;
        count: number | boolean;
        transposed: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/fit-tree.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      fit_leaves: {
        resources: 'box_words' | 'anchors' | 'directory' | 'nodes' | 'order' | 'window' | 'fit';
        constants: 'FORM' | 'LIVE' | 'LAYERED';
      };
      fit_tiers: { resources: 'nodes' | 'fit'; constants: never };
    };
    structs: {
      QuadWords: {
        a: ArrayLike<number>;
        b: ArrayLike<number>;
        c: ArrayLike<number>;
        d: ArrayLike<number>;
        e: ArrayLike<number>;
        f: ArrayLike<number>;
      };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        lowest_index: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        holds: number | boolean;
      };
      BoxWindow: {
        count: number | boolean;
        first: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
        layers: number | boolean;
      };
      Fit: { count: number | boolean; only_if_stale: number | boolean };
    };
  }>;
  export default kernel;
}

declare module '*/order-tree.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      locate_boxes: {
        resources: 'box_words' | 'anchors' | 'directory' | 'points' | 'window';
        constants: 'FORM' | 'LIVE' | 'LAYERED';
      };
      store_order: { resources: 'order' | 'pairs' | 'window'; constants: never };
    };
    structs: {
      QuadWords: {
        a: ArrayLike<number>;
        b: ArrayLike<number>;
        c: ArrayLike<number>;
        d: ArrayLike<number>;
        e: ArrayLike<number>;
        f: ArrayLike<number>;
      };
      BoxWindow: {
        count: number | boolean;
        first: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
        layers: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/search.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      search_tree: {
        resources:
          | 'box_words'
          | 'anchors'
          | 'directory'
          | 'output'
          | 'unfinished_out'
          | 'nodes'
          | 'order'
          | 'window'
          | 'rows'
          | 'probes'
          | 'search';
        constants: 'FORM' | 'LIVE' | 'LAYERED' | 'RAYS';
      };
      finish_search: {
        resources:
          | 'box_words'
          | 'anchors'
          | 'directory'
          | 'output'
          | 'unfinished'
          | 'nodes'
          | 'order'
          | 'window'
          | 'rows'
          | 'probes'
          | 'search';
        constants: 'FORM' | 'LIVE' | 'LAYERED' | 'RAYS';
      };
    };
    structs: {
      QuadWords: {
        a: ArrayLike<number>;
        b: ArrayLike<number>;
        c: ArrayLike<number>;
        d: ArrayLike<number>;
        e: ArrayLike<number>;
        f: ArrayLike<number>;
      };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        lowest_index: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        holds: number | boolean;
      };
      BoxWindow: {
        count: number | boolean;
        first: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
        layers: number | boolean;
      };
      Rows: {
        first_word: number | boolean;
        stride_words: number | boolean;
        count: number | boolean;
        transposed: number | boolean;
      };
      Probe: {
        high: Record<'x' | 'y' | 'z', number>;
        low: Record<'x' | 'y' | 'z', number>;
        inverse: Record<'x' | 'y' | 'z', number>;
      };
      Search: {
        first: number | boolean;
        end: number | boolean;
        k: number | boolean;
        limit: number | boolean;
        steps: number | boolean;
        stamp: number | boolean;
      };
    };
  }>;
  export default kernel;
}

declare module '*/select.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      mark_boxes: {
        resources:
          | 'box_words'
          | 'box_quads'
          | 'anchors'
          | 'directory'
          | 'marks'
          | 'window'
          | 'rows'
          | 'queries';
        constants: 'ROUND' | 'FORM' | 'PACKED' | 'LIVE' | 'LAYERED' | 'KIND' | 'MARKED';
      };
      mark_clusters: {
        resources:
          | 'box_words'
          | 'anchors'
          | 'directory'
          | 'marks'
          | 'nodes'
          | 'order'
          | 'window'
          | 'rows'
          | 'queries';
        constants: 'ROUND' | 'FORM' | 'LIVE' | 'LAYERED' | 'KIND';
      };
    };
    structs: {
      QuadWords: {
        a: ArrayLike<number>;
        b: ArrayLike<number>;
        c: ArrayLike<number>;
        d: ArrayLike<number>;
        e: ArrayLike<number>;
        f: ArrayLike<number>;
      };
      Node: {
        min: Record<'x' | 'y' | 'z', number>;
        lowest_index: number | boolean;
        max: Record<'x' | 'y' | 'z', number>;
        holds: number | boolean;
      };
      BoxWindow: {
        count: number | boolean;
        first: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
        layers: number | boolean;
      };
      Rows: {
        first_word: number | boolean;
        stride_words: number | boolean;
        count: number | boolean;
        transposed: number | boolean;
      };
      Selection: {
        frustum: ArrayLike<number>;
        first_high: Record<'x' | 'y' | 'z', number>;
        radius_sq: number | boolean;
        first_low: Record<'x' | 'y' | 'z', number>;
        second_high: Record<'x' | 'y' | 'z', number>;
        second_low: Record<'x' | 'y' | 'z', number>;
      };
    };
  }>;
  export default kernel;
}

declare module '*/transform.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      transform_boxes: {
        resources:
          | 'box_words'
          | 'anchors'
          | 'directory'
          | 'output'
          | 'columns'
          | 'result_anchors'
          | 'window'
          | 'rows'
          | 'matrix_window';
        constants: 'FORM' | 'LIVE' | 'LAYERED' | 'SPLIT_MATRICES' | 'ANCHOR_RESULT';
      };
    };
    structs: {
      QuadWords: {
        a: ArrayLike<number>;
        b: ArrayLike<number>;
        c: ArrayLike<number>;
        d: ArrayLike<number>;
        e: ArrayLike<number>;
        f: ArrayLike<number>;
      };
      BoxWindow: {
        count: number | boolean;
        first: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
        layers: number | boolean;
      };
      Rows: {
        first_word: number | boolean;
        stride_words: number | boolean;
        count: number | boolean;
        transposed: number | boolean;
      };
      MatrixWindow: { first_column: number | boolean; stride_columns: number | boolean };
    };
  }>;
  export default kernel;
}

declare module '*/union.wgsl?kernel' {
  const kernel: import('../src/gpu/wgsl-module.js').KernelSource<{
    entries: {
      reduce_boxes: {
        resources: 'box_words' | 'anchors' | 'directory' | 'partials' | 'window' | 'reduction';
        constants: 'FORM' | 'LIVE' | 'LAYERED';
      };
      reduce_partials: { resources: 'partials' | 'reduction'; constants: never };
      write_union: {
        resources: 'output' | 'partials' | 'rows' | 'reduction';
        constants: 'KEEP_LOW_PARTS';
      };
    };
    structs: {
      QuadWords: {
        a: ArrayLike<number>;
        b: ArrayLike<number>;
        c: ArrayLike<number>;
        d: ArrayLike<number>;
        e: ArrayLike<number>;
        f: ArrayLike<number>;
      };
      Extremes: { lower: ArrayLike<number>; upper: ArrayLike<number> };
      BoxWindow: {
        count: number | boolean;
        first: number | boolean;
        first_word: number | boolean;
        stride_words: number | boolean;
        first_slot: number | boolean;
        first_layers: number | boolean;
        layers: number | boolean;
      };
      Rows: {
        first_word: number | boolean;
        stride_words: number | boolean;
        count: number | boolean;
        transposed: number | boolean;
      };
      Reduction: {
        source: number | boolean;
        count: number | boolean;
        destination: number | boolean;
      };
    };
  }>;
  export default kernel;
}
