//! Numbers, times and lists as people write them.

use std::time::Duration;

/// As in `100,000`.
pub fn thousands(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        rest => format!("{},{:03}", thousands(rest), number % 1000),
    }
}

/// A share from 0 to 1, with no more digits than it needs: `75%`, `24.6%`, `0.01%`.
pub fn percentage(share: f64) -> String {
    let near_an_end = !(0.001..=0.999).contains(&share);
    let scale = if near_an_end { 100_000.0 } else { 1000.0 };
    format!("{}%", (share * scale).round() / (scale / 100.0))
}

pub(crate) fn duration(time: Duration) -> String {
    match time.as_millis() {
        millis @ ..1000 => format!("{millis} ms"),
        millis => format!("{} s", millis as f64 / 1000.0),
    }
}

/// As in `1 attempt` and `4 attempts`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    match (count, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ies", thousands(count)),
        (_, None) => format!("{} {noun}s", thousands(count)),
    }
}

/// The first few, and how many more there are.
pub(crate) fn listed<T: AsRef<str>>(items: &[T]) -> String {
    const SHOWN: usize = 6;
    let shown: Vec<&str> = items.iter().take(SHOWN).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// One word of a shell command, whatever it holds.
pub(crate) fn shell_word(text: &str) -> String {
    let plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.:/".contains(letter);
    match !text.is_empty() && text.chars().all(plain) {
        true => text.to_owned(),
        // Pasted as they are, these would act on the terminal, within quotes or not.
        false if text.contains(char::is_control) => {
            let spelt = |byte: u8| match plain(byte.into()) {
                true => char::from(byte).to_string(),
                false => format!("\\{byte:03o}"),
            };
            format!("$'{}'", text.bytes().map(spelt).collect::<String>())
        }
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_naturally() {
        assert_eq!(
            [999, 1005, 100_000].map(thousands),
            ["999", "1,005", "100,000"]
        );
        let shares = [0.0, 0.0001, 0.246, 0.75, 0.9999, 1.0].map(percentage);
        assert_eq!(shares, ["0%", "0.01%", "24.6%", "75%", "99.99%", "100%"]);
        assert_eq!(counted(3, "retry"), "3 retries");
    }

    #[test]
    fn names_stay_one_word_in_a_shell() {
        assert_eq!(shell_word("outbound|80||a"), "'outbound|80||a'");
        assert_eq!(shell_word("a\u{3}'\n"), r"$'a\003\047\012'");
        assert_eq!(shell_word("a'; rm"), r"'a'\''; rm'");
    }
}
