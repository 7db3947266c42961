//! How far chance can take a tally from its configured share.

use super::Expected;

/// The probability left outside the range, at each end.
const TAIL: f64 = 0.005;

/// The middle 99% of the binomial distribution, exactly: the normal curve misleads for a 1% canary.
pub(super) fn expected(share: f64, total: u64) -> Expected {
    let share = share.clamp(0.0, 1.0);
    let (low, high) = if share <= 0.5 {
        range(share, total)
    } else {
        let (low, high) = range(1.0 - share, total);
        (total - high, total - low)
    };
    Expected { share, low, high }
}

fn range(share: f64, total: u64) -> (u64, u64) {
    let (trials, log_odds) = (total as f64, (share / (1.0 - share)).ln());
    // In logarithms, since the first terms are far too small for a float.
    let mut log_term = trials * (-share).ln_1p();
    let (mut below, mut low) = (0.0, 0);
    for count in 0..total {
        below += log_term.exp();
        if below <= TAIL {
            low = count + 1;
        } else if below >= 1.0 - TAIL {
            return (low, count);
        }
        log_term += ((trials - count as f64) / (count as f64 + 1.0)).ln() + log_odds;
    }
    (low, total)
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
