//! How far chance can take a tally from its configured share.

use super::Expected;

/// The probability left outside the range, at each end.
const TAIL: f64 = 0.005;

/// The middle 99% of the binomial distribution, exactly: the normal curve misleads for a 1% canary.
pub(super) fn expected(share: f64, total: u64) -> Expected {
    let share = share.clamp(0.0, 1.0);
    let mode = (((total + 1) as f64 * share) as u64).min(total);
    // How much likelier `count + 1` is than `count`.
    let step = |count: u64| (total - count) as f64 / (count + 1) as f64 * share / (1.0 - share);
    let below = likelihoods((0..mode).rev().map(|count| 1.0 / step(count)));
    let above = likelihoods((mode..total).map(step));
    let tail = TAIL * (1.0 + below.iter().chain(&above).sum::<f64>());
    Expected {
        share,
        low: mode - reach(&below, tail),
        high: mode + reach(&above, tail),
    }
}

/// Of each count from the likeliest outwards, relative to it, for as long as it matters.
fn likelihoods(steps: impl Iterator<Item = f64>) -> Vec<f64> {
    let products = steps.scan(1.0, |product, step| {
        *product *= step;
        Some(*product)
    });
    products
        .take_while(|likelihood| *likelihood > 1e-12)
        .collect()
}

/// How many counts are left once the outermost, which together weigh `tail`, are dropped.
fn reach(likelihoods: &[f64], tail: f64) -> u64 {
    let mut dropped = 0.0;
    let kept = likelihoods.iter().rev().skip_while(|likelihood| {
        dropped += **likelihood;
        dropped <= tail
    });
    kept.count() as u64
}

#[cfg(test)]
mod tests {
    use super::expected;

    #[test]
    fn ranges_are_the_binomial_quantiles() {
        let cases = [
            (0.75, 40, (23, 36)),
            (0.01, 40, (0, 3)),
            (0.5, 100_000, (49_593, 50_407)),
            (0.0, 10, (0, 0)),
            (1.0, 10, (10, 10)),
        ];
        for (share, total, want) in cases {
            let got = expected(share, total);
            assert_eq!((got.low, got.high), want, "{share} of {total}");
        }
    }
}
