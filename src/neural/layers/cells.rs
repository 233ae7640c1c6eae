//! One time step of one sequence, for the LSTM and the GRU.

use crate::neural::math::{add_scaled, sigmoid, tanh};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::neural) enum Cell {
    /// Gates: input, forget, output, candidate. It passes on its cell state.
    Lstm,
    /// Gates: reset, update, candidate. It passes on its output.
    Gru,
}

#[inline(always)]
fn split<const N: usize>(gates: &mut [f32], size: usize) -> [&mut [f32]; N] {
    let mut parts = gates.chunks_exact_mut(size);
    std::array::from_fn(|_| &mut parts.next().expect("a row holds every gate")[..size])
}

impl Cell {
    pub(super) fn gates(self) -> usize {
        match self {
            Self::Lstm => 4,
            Self::Gru => 3,
        }
    }

    /// `gates` brings the input's products and leaves with the activations. `echo` holds the
    /// previous output's products. `state` is updated, and `memory` receives what else the
    /// backward step needs besides the state before this step.
    #[inline(always)]
    pub(super) fn forward(
        self,
        gates: &mut [f32],
        echo: &[f32],
        state: &mut [f32],
        memory: &mut [f32],
        output: &mut [f32],
    ) {
        let size = state.len();
        let (memory, output) = (&mut memory[..size], &mut output[..size]);
        let (switches, candidate) = gates.split_at_mut((self.gates() - 1) * size);
        let (candidate, candidate_echo) = (&mut candidate[..size], &echo[switches.len()..][..size]);
        for (gate, echo) in switches.iter_mut().zip(echo) {
            *gate = sigmoid(*gate + echo);
        }
        match self {
            Self::Lstm => {
                let [input, forget, show] = split(switches, size);
                for i in 0..size {
                    candidate[i] = tanh(candidate[i] + candidate_echo[i]);
                    state[i] = forget[i] * state[i] + input[i] * candidate[i];
                }
                for i in 0..size {
                    memory[i] = tanh(state[i]);
                    output[i] = show[i] * memory[i];
                }
            }
            Self::Gru => {
                let [reset, update] = split(switches, size);
                for i in 0..size {
                    candidate[i] = tanh(candidate[i] + reset[i] * candidate_echo[i]);
                    state[i] = candidate[i] + update[i] * (state[i] - candidate[i]);
                }
                memory.copy_from_slice(candidate_echo);
                output.copy_from_slice(state);
            }
        }
    }

    /// Turns the activations in `gates` into the deltas of the input's products, and writes those
    /// of the echo. `carry` is the delta of the state: after the step, then before it.
    #[inline(always)]
    pub(super) fn backward(
        self,
        gates: &mut [f32],
        echo: &mut [f32],
        [before, memory, delta]: [&[f32]; 3],
        carry: &mut [f32],
    ) {
        let size = carry.len();
        let (before, memory, delta) = (&before[..size], &memory[..size], &delta[..size]);
        match self {
            Self::Lstm => {
                let [input, forget, show, candidate] = split(gates, size);
                for i in 0..size {
                    carry[i] += delta[i] * show[i] * (1.0 - memory[i] * memory[i]);
                    show[i] *= delta[i] * memory[i] * (1.0 - show[i]);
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
                echo.copy_from_slice(gates);
            }
            Self::Gru => {
                add_scaled(carry, delta, 1.0);
                let [reset, update, candidate] = split(gates, size);
                let [reset_echo, update_echo, candidate_echo] = split(echo, size);
                for i in 0..size {
                    let (state, gate, value) = (carry[i], update[i], candidate[i]);
                    carry[i] = state * gate;
                    update[i] = state * (before[i] - value) * gate * (1.0 - gate);
                    candidate[i] = state * (1.0 - gate) * (1.0 - value * value);
                }
                for i in 0..size {
                    candidate_echo[i] = candidate[i] * reset[i];
                    reset[i] = candidate_echo[i] * memory[i] * (1.0 - reset[i]);
                }
                reset_echo.copy_from_slice(reset);
                update_echo.copy_from_slice(update);
            }
        }
    }
}
