//! One request's verdict and trace as text.

use xdslab::explain::{Link, Row, Stage, Story};
use xdslab::{ASSUMED_FILE, File};

use crate::Printer;

pub fn print(story: &Story, files: &[File], out: &mut Printer) {
    out.line(&format!("{} {}", story.status, story.verdict));
    if let Some(diagnosis) = &story.diagnosis {
        out.line(&(diagnosis.cause.clone() + &place(&diagnosis.link, files)));
        if let Some(command) = &diagnosis.command {
            out.line(&format!("To see it in a cluster: {command}"));
        }
    }
    story
        .assumption
        .iter()
        .chain(&story.warnings)
        .for_each(|caveat| out.line(caveat));
    for hop in &story.hops {
        out.line("");
        if hop.side.words().is_some() {
            out.line(&format!("In {}:", hop.title()));
        }
        let rows = hop.stages.iter().flat_map(|stage| rows(stage, files));
        out.table(&rows.collect::<Vec<_>>());
    }
}

/// A stage that did not decide the result takes one line.
fn rows(stage: &Stage, files: &[File]) -> Vec<Vec<String>> {
    let cells = |indent: &str, row: &Row| {
        let label = format!("{indent}{} {}", row.mark.symbol(), row.label);
        vec![label, row.text.clone() + &place(&row.link, files)]
    };
    let details = stage.rows.iter().filter(|_| stage.open);
    let details = details.map(|row| cells("  ", row));
    [cells("", &stage.head)]
        .into_iter()
        .chain(details)
        .collect()
}

fn place(link: &Link, files: &[File]) -> String {
    let Some(lines) = link.lines else {
        return String::new();
    };
    match files.get(lines.file) {
        Some(file) => format!(" ({}:{})", file.name, lines.first),
        None => format!(" ({ASSUMED_FILE})"),
    }
}
