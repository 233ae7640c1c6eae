//! The prices at which a training trades accuracy for the speed of its model.

/// How much accuracy a training may give up for speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tradeoff {
    /// A template is dropped unless each of its keys lowers the loss by this many nats.
    pub(crate) nats_per_key: f32,
    /// The share of decisions that the skipping of a stage may change.
    pub(crate) changed_decisions: f32,
    /// The points of LAS that are worth one more item in each step of the beam.
    pub(crate) las_per_item: f64,
    /// The factor of the beam's threshold in training. A parser loses least with the beam that it learned with.
    pub(crate) threshold_factor: f32,
}

impl Tradeoff {
    pub(crate) const USUAL: Self = Self {
        nats_per_key: 6e-4,
        changed_decisions: 2.5e-3,
        las_per_item: 0.75,
        threshold_factor: 1.0,
    };
    pub(crate) const FASTEST: Self = Self {
        nats_per_key: 2e-3,
        changed_decisions: 6e-3,
        las_per_item: 3.0,
        threshold_factor: 0.65,
    };
}
