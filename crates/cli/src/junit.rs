//! Test results as the XML that CI systems read.

use crate::printer::is_unsafe;

pub struct Suite {
    pub name: String,
    pub cases: Vec<Case>,
    /// Lines that are neither a pass nor a failure.
    pub notes: Vec<String>,
}

pub struct Case {
    pub name: String,
    /// None if it passed.
    pub faults: Vec<String>,
}

pub fn document(suites: &[Suite]) -> String {
    let all = counts(suites.iter().flat_map(|suite| &suite.cases));
    let mut xml =
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"xdslab\" {all}>\n");
    for suite in suites {
        let (name, counts) = (escaped(&suite.name), counts(suite.cases.iter()));
        xml += &format!("  <testsuite name=\"{name}\" {counts}>\n");
        xml.extend(suite.cases.iter().map(|case| element(case, &name)));
        if !suite.notes.is_empty() {
            xml += &format!("    <system-out>{}</system-out>\n", lines(&suite.notes));
        }
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn counts<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let failures = cases.clone().filter(|case| !case.faults.is_empty()).count();
    format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"0\"",
        cases.count()
    )
}

fn element(case: &Case, suite: &str) -> String {
    let start = format!(
        "    <testcase classname=\"{suite}\" name=\"{}\"",
        escaped(&case.name)
    );
    match case.faults.first() {
        None => format!("{start}/>\n"),
        Some(first) => format!(
            "{start}>\n      <failure message=\"{}\">{}</failure>\n    </testcase>\n",
            escaped(first),
            lines(&case.faults)
        ),
    }
}

fn lines(lines: &[String]) -> String {
    let lines: Vec<_> = lines.iter().map(|line| escaped(line)).collect();
    lines.join("\n")
}

/// XML has no way to write most control characters, so they are spelt out.
fn escaped(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            _ if is_unsafe(c) || matches!(c, '\u{fffe}' | '\u{ffff}') => {
                safe.extend(c.escape_default())
            }
            _ => safe.push(c),
        }
    }
    safe
}
