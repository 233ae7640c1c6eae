//! The mean and the spread of a few scores, and the interval of the difference between two such sets.

/// The 97.5th percentile of Student's t for 1 to 10 degrees of freedom.
const T_QUANTILES: [f64; 10] =
    [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

pub(super) fn mean(scores: &[f64]) -> f64 {
    scores.iter().sum::<f64>() / scores.len().max(1) as f64
}

/// The sample variance, which one score does not have.
pub(super) fn variance(scores: &[f64]) -> Option<f64> {
    let centre = mean(scores);
    let squares: f64 = scores.iter().map(|score| (score - centre).powi(2)).sum();
    (scores.len() > 1).then(|| squares / (scores.len() - 1) as f64)
}

/// Beyond the table, the first terms of the Cornish-Fisher expansion are right to two decimals.
fn t_quantile(freedom: usize) -> f64 {
    let inverse = 1.0 / freedom as f64;
    let expansion = 1.96 + 2.372 * inverse + 2.822 * inverse * inverse;
    T_QUANTILES.get(freedom.max(1) - 1).copied().unwrap_or(expansion)
}

/// Welch's 95% interval of the mean of `second` minus that of `first`. The degrees of freedom are rounded down.
pub(super) fn interval(first: &[f64], second: &[f64]) -> Option<[f64; 2]> {
    let (sizes, variances) =
        ([first.len(), second.len()].map(|it| it as f64), [variance(first)?, variance(second)?]);
    let shares = [0, 1].map(|side| variances[side] / sizes[side]);
    let (sum, difference) = (shares[0] + shares[1], mean(second) - mean(first));
    let freedom = sum * sum
        / [0, 1].map(|side| shares[side].powi(2) / (sizes[side] - 1.0)).iter().sum::<f64>();
    let half = t_quantile((freedom + 1e-9) as usize) * sum.sqrt();
    Some([difference - half, difference + half])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_that_of_the_textbook() {
        // Both variances are 1, so there are 4 degrees of freedom and the standard error is the root of 2/3.
        let [low, high] = interval(&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0]).unwrap();
        assert!((low - 0.733).abs() < 1e-3 && (high - 5.267).abs() < 1e-3, "{low} {high}");
        assert_eq!(interval(&[1.0, 1.0], &[3.0, 3.0]), Some([2.0, 2.0]));
        assert_eq!(interval(&[1.0], &[3.0]), None);
        for (freedom, quantile) in [(11, 2.201), (20, 2.086), (100, 1.984)] {
            assert!((t_quantile(freedom) - quantile).abs() < 5e-3, "{freedom}");
        }
    }
}
