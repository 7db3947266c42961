//! A scenario and its outcome as Markdown, for a bug report.

use crate::explain::{Link, Row, Story};
use crate::{ASSUMED_FILE, File, Request, Scenario};

/// `story` is that of the request which the scenario's view shows. Nothing is removed, so see
/// [`Scenario::shareable`] first.
pub fn markdown_report(scenario: &Scenario, story: Option<&Story>, url: Option<&str>) -> String {
    let mut parts = Vec::new();
    if !scenario.title.is_empty() {
        parts.push(format!("## {}", escaped(&scenario.title)));
    }
    parts.push(format!(
        "xdslab {}, modelling Istio 1.30 and Envoy 1.38, with seed {}.",
        env!("CARGO_PKG_VERSION"),
        scenario.seed
    ));
    for file in &scenario.files {
        let is_json = file.text.trim_start().starts_with(['{', '[']);
        parts.push(format!("### {}", escaped(&file.name)));
        parts.push(fenced(if is_json { "json" } else { "yaml" }, &file.text));
    }
    let chosen = scenario
        .view
        .request
        .and_then(|at| scenario.requests.get(at));
    if let Some(request) = chosen.or(scenario.requests.last()) {
        parts.push("### Request".to_owned());
        parts.push(fenced("text", &request_lines(request, scenario).join("\n")));
    }
    if let Some(story) = story {
        parts.extend(outcome(story, &scenario.files));
    }
    parts.extend(url.map(|url| format!("[Open it in xdslab](<{}>)", destination(url))));
    parts.join("\n\n") + "\n"
}

fn request_lines(request: &Request, scenario: &Scenario) -> Vec<String> {
    let mut lines = vec![format!("{} {}", request.method, request.url)];
    lines.extend(
        request
            .headers
            .iter()
            .map(|(name, value)| format!("{name}: {value}")),
    );
    let sender = request.from.as_ref().or(scenario.from.as_ref());
    lines.extend(sender.map(|pod| format!("(from {pod})")));
    if request.count != 1 {
        lines.push(format!("(sent {} times)", request.count));
    }
    let apps = scenario.upstreams.iter();
    lines.extend(apps.map(|(app, behaviour)| format!("(the app {app} is set to {behaviour})")));
    lines
}

fn outcome(story: &Story, files: &[File]) -> Vec<String> {
    let verdict = format!("**{}** {}", escaped(&story.status), escaped(&story.verdict));
    let mut parts = vec!["### Outcome".to_owned(), verdict];
    if let Some(diagnosis) = &story.diagnosis {
        parts.push(escaped(
            &(diagnosis.cause.clone() + &place(&diagnosis.link, files)),
        ));
    }
    let caveats = story.warnings.iter().chain(&story.assumption);
    parts.extend(caveats.map(|caveat| escaped(caveat)));
    let line = |indent: &str, row: &Row| {
        let (mark, place) = (row.mark.symbol(), place(&row.link, files));
        format!("{indent}{mark} {}  {}{place}\n", row.label, row.text)
    };
    for hop in &story.hops {
        let mut trace = format!("{}\n", hop.title());
        for stage in &hop.stages {
            trace += &line("", &stage.head);
            trace.extend(
                stage
                    .rows
                    .iter()
                    .filter(|_| stage.open)
                    .map(|row| line("  ", row)),
            );
        }
        parts.push(fenced("text", &trace));
    }
    parts
}

fn place(link: &Link, files: &[File]) -> String {
    link.lines
        .map_or_else(String::new, |lines| match files.get(lines.file) {
            Some(file) => format!(" ({}:{})", file.name, lines.first),
            None => format!(" ({ASSUMED_FILE})"),
        })
}

fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let text = text.strip_suffix('\n').unwrap_or(text);
    format!("{fence}{language}\n{text}\n{fence}")
}

/// One line that renders as it is written.
fn escaped(text: &str) -> String {
    let mut safe = String::new();
    for c in text.trim().chars() {
        if "\\`*_[]<>&#|~$@".contains(c) || (safe.is_empty() && "-+".contains(c)) {
            safe.push('\\');
        }
        safe.push(if c.is_control() { ' ' } else { c });
    }
    safe
}

fn destination(url: &str) -> String {
    let encoded = |c: char| match c.is_ascii_control() || " <>\\".contains(c) {
        true => format!("%{:02X}", u32::from(c)),
        false => c.to_string(),
    };
    url.chars().map(encoded).collect()
}
