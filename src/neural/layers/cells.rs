//! One time step of one sequence, for the LSTM and the GRU.

use crate::neural::tensor::{add_scaled, sigmoid, tanh};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RnnCell {
    /// Gates: input, forget, output, candidate. Its state is the cell state.
    Lstm,
    /// Gates: reset, update, candidate. Its state is its output.
    Gru,
}

#[inline(always)]
fn split<const N: usize>(gates: &mut [f32], size: usize) -> [&mut [f32]; N] {
    let mut parts = gates.chunks_exact_mut(size);
    std::array::from_fn(|_| &mut parts.next().expect("a row holds every gate")[..size])
}

impl RnnCell {
    pub(super) fn gates(self) -> usize {
        match self {
            Self::Lstm => 4,
            Self::Gru => 3,
        }
    }

    /// `gates` holds the projected input, and is overwritten by the activations. `recurrent` holds the
    /// projected previous output. `state` is updated in place. `saved` receives, for the backward pass,
    /// the LSTM's `tanh(state)` or the recurrent term of the GRU's candidate.
    #[inline(always)]
    pub(super) fn forward(
        self,
        gates: &mut [f32],
        recurrent: &[f32],
        state: &mut [f32],
        saved: &mut [f32],
        output: &mut [f32],
    ) {
        let size = state.len();
        let (saved, output) = (&mut saved[..size], &mut output[..size]);
        let (sigmoids, candidate) = gates.split_at_mut((self.gates() - 1) * size);
        let (candidate, candidate_rec) =
            (&mut candidate[..size], &recurrent[sigmoids.len()..][..size]);
        for (gate, recurrent) in sigmoids.iter_mut().zip(recurrent) {
            *gate = sigmoid(*gate + recurrent);
        }
        match self {
            Self::Lstm => {
                let [input, forget, out] = split(sigmoids, size);
                for i in 0..size {
                    candidate[i] = tanh(candidate[i] + candidate_rec[i]);
                    state[i] = forget[i] * state[i] + input[i] * candidate[i];
                }
                for i in 0..size {
                    saved[i] = tanh(state[i]);
                    output[i] = out[i] * saved[i];
                }
            }
            Self::Gru => {
                let [reset, update] = split(sigmoids, size);
                for i in 0..size {
                    candidate[i] = tanh(candidate[i] + reset[i] * candidate_rec[i]);
                    state[i] = candidate[i] + update[i] * (state[i] - candidate[i]);
                }
                saved.copy_from_slice(candidate_rec);
                output.copy_from_slice(state);
            }
        }
    }

    /// Turns the activations in `gates` into the delta (the loss's gradient) of the projected input, and
    /// writes the delta of the projected previous output to `recurrent`. `delta` is the output's delta,
    /// and `before` the previous state. `carry` goes from the new state's delta to the delta of
    /// `before`.
    #[inline(always)]
    pub(super) fn backward(
        self,
        gates: &mut [f32],
        recurrent: &mut [f32],
        [before, saved, delta]: [&[f32]; 3],
        carry: &mut [f32],
    ) {
        let size = carry.len();
        let (before, saved, delta) = (&before[..size], &saved[..size], &delta[..size]);
        match self {
            Self::Lstm => {
                let [input, forget, out, candidate] = split(gates, size);
                for i in 0..size {
                    carry[i] += delta[i] * out[i] * (1.0 - saved[i] * saved[i]);
                    out[i] *= delta[i] * saved[i] * (1.0 - out[i]);
                }
                for i in 0..size {
                    let (state, gate, value) = (carry[i], input[i], candidate[i]);
                    input[i] = state * value * gate * (1.0 - gate);
                    candidate[i] = state * gate * (1.0 - value * value);
                }
                for i in 0..size {
                    carry[i] *= forget[i];
                    forget[i] = carry[i] * before[i] * (1.0 - forget[i]);
                }
                recurrent.copy_from_slice(gates);
            }
            Self::Gru => {
                add_scaled(carry, delta, 1.0);
                let [reset, update, candidate] = split(gates, size);
                let [reset_rec, update_rec, candidate_rec] = split(recurrent, size);
                for i in 0..size {
                    let (state, gate, value) = (carry[i], update[i], candidate[i]);
                    carry[i] = state * gate;
                    update[i] = state * (before[i] - value) * gate * (1.0 - gate);
                    candidate[i] = state * (1.0 - gate) * (1.0 - value * value);
                }
                for i in 0..size {
                    candidate_rec[i] = candidate[i] * reset[i];
                    reset[i] = candidate_rec[i] * saved[i] * (1.0 - reset[i]);
                }
                reset_rec.copy_from_slice(reset);
                update_rec.copy_from_slice(update);
            }
        }
    }
}
