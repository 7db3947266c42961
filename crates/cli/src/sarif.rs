//! Problems as a SARIF 2.1.0 log, which code scanning services show beside the lines.

use serde_json::{Value, json};
use xdslab::{ASSUMED_FILE, Level, Problem};

const ISTIO_CODES: &str = "https://istio.io/latest/docs/reference/config/analysis";

pub fn log(problems: &[Problem]) -> Value {
    let mut codes = Vec::new();
    let mut results = Vec::new();
    for problem in problems {
        let known = codes.iter().position(|code| *code == problem.code);
        results.push(result(problem, known.unwrap_or(codes.len())));
        codes.extend(known.is_none().then_some(problem.code));
    }
    let rules: Vec<_> = codes.into_iter().map(rule).collect();
    let driver = json!({"name": "xdslab", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}],
    })
}

fn rule(code: &str) -> Value {
    let mut rule = json!({"id": code});
    if code.starts_with("IST") {
        rule["helpUri"] = format!("{ISTIO_CODES}/{}/", code.to_lowercase()).into();
    }
    rule
}

fn result(problem: &Problem, rule_index: usize) -> Value {
    let level = match problem.level {
        Level::Error => "error",
        Level::Warning => "warning",
        _ => "note",
    };
    let mut result = json!({
        "ruleId": problem.code,
        "ruleIndex": rule_index,
        "level": level,
        "message": {"text": literal(&problem.message)},
    });
    // What was assumed is in no file that a viewer could open.
    if let Some(file) = problem.file.as_deref().filter(|file| *file != ASSUMED_FILE) {
        let region = json!({
            "startLine": problem.line, "startColumn": problem.column,
            "endLine": problem.end_line, "endColumn": problem.end_column,
        });
        let place = json!({"artifactLocation": {"uri": uri(file)}, "region": region});
        result["locations"] = json!([{"physicalLocation": place}]);
    }
    result
}

/// In a SARIF message, square brackets make a link and braces a placeholder.
fn literal(message: &str) -> String {
    let mut text = String::new();
    for letter in message.chars() {
        match letter {
            '[' | ']' | '\\' => text.push('\\'),
            '{' | '}' => text.push(letter),
            _ => {}
        }
        text.push(letter);
    }
    text
}

fn uri(path: &str) -> String {
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    let mut uri = String::from(if path.starts_with('/') { "file://" } else { "" });
    for byte in path.trim_start_matches("./").bytes() {
        match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => uri.push(byte.into()),
            false => uri += &format!("%{byte:02X}"),
        }
    }
    uri
}

#[cfg(test)]
mod tests {
    use xdslab::{Lab, Scenario};

    #[test]
    fn a_result_has_its_rule_and_region_and_makes_no_link() {
        let text = "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {type: '[a](b){0}'}";
        let mut lab = Lab::new();
        lab.load(&Scenario::of_text("./my mesh.yaml", text));
        let run = &super::log(&lab.problems())["runs"][0];
        let result = &run["results"][0];
        assert_eq!(result["ruleId"], run["tool"]["driver"]["rules"][0]["id"]);
        let message = result["message"]["text"].as_str().unwrap();
        assert!(message.contains(r"\[a\](b){{0}}"), "{message}");
        let place = &result["locations"][0]["physicalLocation"];
        assert_eq!(place["artifactLocation"]["uri"], "my%20mesh.yaml");
        assert_eq!(place["region"]["startLine"], 4);
    }
}
