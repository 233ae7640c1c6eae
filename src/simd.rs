//! Chooses the vector instructions for integer sums, at run time.

use fearless_simd::Level;

/// Lets a test run the code for processors that have no wide vector instructions.
#[cfg(test)]
pub(crate) static IS_BASELINE_FORCED: std::sync::atomic::AtomicBool =
    std::sync::atomic::AtomicBool::new(false);

/// The widest vector instructions that this processor has.
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if IS_BASELINE_FORCED.load(std::sync::atomic::Ordering::Relaxed) {
        return Level::baseline();
    }
    Level::new()
}
