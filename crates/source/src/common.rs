//! What two long texts share. WebAssembly's own comparison takes a byte at a time; these take eight.

/// How many bytes they share at their starts.
pub fn common_prefix(one: &[u8], other: &[u8]) -> usize {
    let (ones, others) = (one.as_chunks().0, other.as_chunks().0);
    let (mut words, most) = (0, ones.len().min(others.len()));
    while words < most && u64::from_ne_bytes(ones[words]) == u64::from_ne_bytes(others[words]) {
        words += 1;
    }
    let rest = one[words * 8..].iter().zip(&other[words * 8..]);
    words * 8 + rest.take_while(|(a, b)| a == b).count()
}

/// How many bytes they share at their ends.
pub fn common_suffix(one: &[u8], other: &[u8]) -> usize {
    let (mut ones, mut others) = (one, other);
    while let (Some((a, last_a)), Some((b, last_b))) =
        (ones.split_last_chunk(), others.split_last_chunk())
        && u64::from_ne_bytes(*last_a) == u64::from_ne_bytes(*last_b)
    {
        (ones, others) = (a, b);
    }
    let rest = ones.iter().rev().zip(others.iter().rev());
    one.len() - ones.len() + rest.take_while(|(a, b)| a == b).count()
}

/// As `String::replace_range`, which in WebAssembly also moves a byte at a time.
pub fn replace_range(text: &mut String, range: std::ops::Range<usize>, insert: &str) {
    *text = [&text[..range.start], insert, &text[range.end..]].concat();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_found_at_any_place() {
        let text = [b'a'; 27];
        for at in 0..text.len() {
            let mut other = text;
            other[at] = b'b';
            assert_eq!(common_prefix(&text, &other), at);
            assert_eq!(common_suffix(&text, &other), text.len() - at - 1);
            assert_eq!(common_prefix(&text, &text[..at]), at);
            assert_eq!(common_suffix(&text[..at], &text), at);
        }
    }
}
