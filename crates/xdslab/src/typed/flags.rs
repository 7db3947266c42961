//! Cuts curl's arguments into options, and drops those that leave the request as it is.

use super::quoted;
use super::shell::Word;

/// Each is `long` or `long/letter`. These change the request, and take a value.
const VALUED: &str = "url request/X header/H data/d data-raw data-binary data-ascii data-urlencode \
    json form/F form-string upload-file/T user/u oauth2-bearer cookie/b user-agent/A referer/e \
    range/r resolve connect-to cert/E request-target interface";
const SWITCHES: &str = "head/I get/G globoff/g path-as-is compressed location/L http2 \
    http2-prior-knowledge";
/// These bear only on what curl prints, trusts or waits for.
const INERT_VALUED: &str = "output/o write-out/w dump-header/D cookie-jar/c max-time/m \
    connect-timeout cacert capath key key-type cert-type pass retry retry-delay retry-max-time \
    max-redirs limit-rate trace trace-ascii stderr noproxy output-dir keepalive-time";
const INERT_SWITCHES: &str = "silent/s show-error/S verbose/v include/i show-headers insecure/k \
    fail/f fail-with-body no-buffer/N remote-name/O remote-header-name/J progress-bar/# \
    no-progress-meter ipv4/4 ipv6/6 http1.1 disable/q tlsv1.2 tlsv1.3 no-keepalive tcp-nodelay \
    raw basic trace-time retry-connrefused retry-all-errors ssl-no-revoke create-dirs";

/// By its long name. A URL is the option `url`, and a switch has an empty value.
pub(super) type Flag = (&'static str, Word);

struct Known {
    name: &'static str,
    takes_value: bool,
    matters: bool,
}

fn find(written: &str) -> Result<Known, String> {
    let tables = [
        (VALUED, true, true),
        (SWITCHES, false, true),
        (INERT_VALUED, true, false),
        (INERT_SWITCHES, false, false),
    ];
    for (table, takes_value, matters) in tables {
        for entry in table.split(' ') {
            let (name, letter) = entry.split_once('/').unwrap_or((entry, "none"));
            if written.strip_prefix("--") == Some(name) || written.strip_prefix('-') == Some(letter)
            {
                return Ok(Known {
                    name,
                    takes_value,
                    matters,
                });
            }
        }
    }
    Err(format!(
        "xdslab does not know curl's {}, which may change the request. Take it out to send the rest.",
        quoted(written)
    ))
}

pub(super) fn read(words: &[Word]) -> Result<Vec<Flag>, String> {
    let (mut flags, mut rest) = (Vec::new(), words.iter());
    while let Some(word) = rest.next() {
        if word.text.starts_with(['–', '—']) {
            return Err(format!(
                "{} starts with a typographic dash. Type `-` or `--` in its place.",
                quoted(&word.text)
            ));
        }
        let Some(mut letters) = word.text.strip_prefix('-') else {
            flags.push(("url", word.clone()));
            continue;
        };
        // Short options can share a dash, and the last can have its value glued on.
        while let Some(letter) = letters.chars().next().filter(|_| word.text != "--") {
            let (written, glued) = match word.text.starts_with("--") {
                true => word
                    .text
                    .split_once('=')
                    .map_or((word.text.clone(), ""), |(name, value)| {
                        (name.to_owned(), value)
                    }),
                false => (format!("-{letter}"), &letters[letter.len_utf8()..]),
            };
            let known = find(&written).map_err(|why| word.known().err().unwrap_or(why))?;
            let value = match (known.takes_value, glued) {
                (false, _) => Word::default(),
                (true, "") => (rest.next().cloned())
                    .ok_or_else(|| format!("{} needs a value after it.", quoted(&written)))?,
                (true, _) => Word {
                    text: glued.to_owned(),
                    unknown: word.unknown.clone(),
                },
            };
            flags.extend(known.matters.then_some((known.name, value)));
            letters = if known.takes_value || letter == '-' {
                ""
            } else {
                glued
            };
        }
    }
    Ok(flags)
}
