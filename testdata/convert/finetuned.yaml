# A very small model with every option of finetuning.
trainer:
  prediction_type: delta
  epsilon: 1e-08
  revin: {_target_: walrus.trainer.normalization_strat.GlobalRevNormalization, _partial_: true}
model:
  _target_: walrus.models.IsotropicModel
  hidden_dim: 8
  intermediate_dim: 1
  processor_blocks: 1
  causal_in_time: true
  use_periodic_fixed_jitter: true
  input_field_drop: 0
  jitter_patches: false
  encoder:
    _target_: walrus.models.encoders.vstride_encoder.SpaceBagAdaptiveDVstrideEncoder
    activation: {_target_: torch.nn.SiLU}
    base_kernel_size3d: [[8, 4], [8, 4], [8, 4]]
    learned_pad: true
    variable_downsample: true
    variable_deterministic_ds: true
  decoder:
    _target_: walrus.models.decoders.vstride_decoder.AdaptiveDVstrideDecoder
    activation: {_target_: torch.nn.SiLU}
    base_kernel_size3d: [[8, 4], [8, 4], [8, 4]]
    learned_pad: true
  processor:
    _target_: walrus.models.spatiotemporal_blocks.space_time_split.SpaceTimeSplitBlock
    space_mixing:
      _target_: walrus.models.spatial_blocks.full_attention.FullAttention
      num_heads: 1
      mlp_dim: 12
    time_mixing:
      _target_: walrus.models.temporal_blocks.axial_time_attention.AxialTimeAttention
      num_heads: 1
      bias_type: rel
    channel_mixing: {_target_: torch.nn.Identity}
data:
  field_index_map_override:
    dye: 7
    closed_boundary: 0
    open_boundary: 1
    bias_correction: 2
    velocity_x: 4
    velocity_y: 5
    velocity_z: 6
  module_parameters:
    n_steps_input: 3
finetuning_mods:
  learnable_rope: true
  rope_per_axis: true
  ape_shape: [4, 3, 1]
