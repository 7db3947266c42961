//! JSON to YAML that reads back the same under YAML 1.1, as kubectl and Envoy read it.

use serde_json::Value as Json;

/// serde_yaml quotes by the rules of YAML 1.2 and cannot be told otherwise. So a string that 1.1
/// would misread gets a prefix that forces single quotes, and the prefix is cut from the output.
pub fn to_yaml(json: &Json) -> String {
    let text = json.to_string();
    let mut mark = String::from("@quote");
    while text.contains(&mark) {
        mark.push('~');
    }
    let yaml = serde_yaml::to_string(&marked(json, &mark));
    let yaml = yaml.expect("every JSON value has a YAML form");
    // The first replacement takes out the escaped control character that forced double quotes.
    yaml.replace(&format!("{mark}\\x01"), "").replace(&mark, "")
}

/// These are printable to YAML. In double quotes, whoever shows the text can spell them out.
fn reorders(letter: char) -> bool {
    matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn marked(json: &Json, mark: &str) -> Json {
    let string = |text: &String| match is_ambiguous(text) {
        _ if text.contains(reorders) => format!("{mark}\u{1}{text}"),
        true => format!("{mark}{text}"),
        false => text.clone(),
    };
    match json {
        Json::String(text) => string(text).into(),
        Json::Array(items) => items.iter().map(|item| marked(item, mark)).collect(),
        Json::Object(fields) => {
            let entry = |(key, value)| (string(key), marked(value, mark));
            Json::Object(fields.iter().map(entry).collect())
        }
        other => other.clone(),
    }
}

/// Whether YAML 1.1 could take the unquoted text for something other than a string.
fn is_ambiguous(text: &str) -> bool {
    const WORDS: [&str; 8] = ["y", "n", "yes", "no", "on", "off", "<<", "="];
    WORDS.iter().any(|word| text.eq_ignore_ascii_case(word)) || resembles_number_or_date(text)
}

fn resembles_number_or_date(text: &str) -> bool {
    let allowed = |letter: char| letter.is_ascii_hexdigit() || "_:.+- xXoOtTZ".contains(letter);
    let unsigned = text.trim_start_matches(['+', '-']);
    // With two dots it is an address or a version, and safe.
    unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.')
        && text.chars().all(allowed)
        && text.matches('.').count() < 2
}
