//! Calls the matrix kernels of `rten-gemm`, which chooses its vector instructions at run time.
//!
//! The library spreads a product over rayon's threads if it has more than 64 rows or 128 columns. Our
//! callers decide how many threads work, so a product is cut into tiles that are smaller than that: a
//! block of rows of the left matrix times a panel of columns of the right one.

use std::mem::MaybeUninit;
use std::ops::Range;

use rten_gemm::{GemmExecutor, GemmInT, GemmInputA, GemmInputB, GemmOutT, PackedBMatrix};
use rten_tensor::{Matrix as View, MatrixLayout};

/// The most rows in a block. The height of each of the library's kernels divides it.
pub(super) const BLOCK_ROWS: usize = 48;
const PANEL_COLUMNS: usize = 128;

thread_local! {
    // An executor cannot be shared among threads, and takes long to find out what the processor can do.
    pub(super) static FLOATS: GemmExecutor<f32, f32, f32> = GemmExecutor::new();
    pub(super) static BYTES: GemmExecutor<u8, i8, i32> = GemmExecutor::new();
}

/// Cuts `0..length` into ranges of at most `size`.
pub(super) fn cut(length: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(size).map(move |start| start..length.min(start + size))
}

/// The right matrix of products, packed in the order in which the kernel reads it.
#[derive(Clone)]
pub(super) struct Panels<R>(Vec<PackedBMatrix<R>>);

impl<R: GemmInT> Panels<R> {
    pub(super) fn new<L: GemmInT, O: GemmOutT>(
        kernel: &GemmExecutor<L, R, O>,
        right: View<R>,
    ) -> Self {
        let pack = |columns| kernel.prepack_b(right.slice((.., columns)));
        Self(cut(right.cols(), PANEL_COLUMNS).map(pack).collect())
    }

    /// Multiplies a `block` by each panel. `each` gets the panel's columns, and the tile row by row.
    #[inline(always)]
    pub(super) fn multiply<L: GemmInT, O: GemmOutT>(
        &self,
        kernel: &GemmExecutor<L, R, O>,
        block: GemmInputA<L>,
        mut each: impl FnMut(Range<usize>, &[O]),
    ) {
        let mut buffer = Tile([MaybeUninit::uninit(); BLOCK_ROWS * PANEL_COLUMNS]);
        for (panel, first) in self.0.iter().zip((0..).step_by(PANEL_COLUMNS)) {
            let tile = &mut buffer.0[..block.rows() * panel.cols()];
            let tile =
                kernel.gemm_uninit(tile, block, GemmInputB::Packed(panel), Default::default());
            each(first..first + panel.cols(), tile.expect("the shapes agree"));
        }
    }
}

/// A tile starts on a cache line, so that no vector of it straddles two.
#[repr(align(64))]
struct Tile<O>([MaybeUninit<O>; BLOCK_ROWS * PANEL_COLUMNS]);

/// Does the one-time set-up of the process now, instead of during the first annotation.
///
/// A program that may fork while other threads annotate should call this before it starts them. The
/// matrix kernels ask for the size of rayon's global pool, which is set up under a lock, and a child
/// that was forked just then would wait for that lock for ever. They give that pool no work.
pub fn prepare_for_fork() {
    rayon::current_num_threads();
}
