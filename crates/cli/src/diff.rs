//! `xdslab diff`. Its text is Markdown that also reads well as it is.

use std::path::PathBuf;

use xdslab::explain::Lines;
use xdslab::{Change, Diff, File, Lab, Scenario};

use crate::{Failure, Format, Printer, input, report, story};

#[derive(clap::Args)]
pub struct Args {
    /// The old version: a file, a folder, or - for standard input
    before: PathBuf,
    /// The new version
    after: PathBuf,
    /// The pod whose sidecar is compared first [default: client]
    #[arg(long, value_name = "NS/POD")]
    from: Option<String>,
    /// Take each version as the whole cluster, and make up no Service or pod
    #[arg(long)]
    no_assume: bool,
    /// Print both traces of each example request
    #[arg(long)]
    trace: bool,
    /// How to print the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

pub fn run(args: Args, out: &mut Printer) -> Result<bool, Failure> {
    if args.before == args.after && args.before.as_os_str() == "-" {
        return Err(Failure::StdinTwice);
    }
    let mut scenario = Scenario::new(input::files_at(&args.before)?);
    (scenario.from, scenario.assume) = (args.from, !args.no_assume);
    let (before, _) = report::load(&scenario);
    scenario.baseline = std::mem::replace(&mut scenario.files, input::files_at(&args.after)?);
    let (after, sound) = report::load(&scenario);
    if let Some(refusal) = before.rejection().or(after.rejection()) {
        return Err(refusal.into());
    }
    if scenario.from.is_some() {
        before.sender().or(after.sender())?;
    }
    let mut diff = Lab::diff(&scenario);
    // Standard error is not pasted into the pull request, and a typo would read as a deletion.
    for (which, lab) in [("old", &before), ("new", &after)] {
        let unread = lab.problems().into_iter().filter(|it| it.code == "syntax");
        diff.undecided.extend(unread.map(|it| {
            let (file, line) = (it.file.unwrap_or_default(), it.line);
            format!("A document of the {which} version does not parse ({file}:{line}), and was left out.")
        }));
    }
    match args.output {
        Format::Json => out.json(&diff.to_json()),
        Format::Text => print(&diff, &scenario, args.trace, out),
    }
    Ok(sound && diff.is_equivalent())
}

fn print(diff: &Diff, scenario: &Scenario, trace: bool, out: &mut Printer) {
    out.line(&diff.verdict());
    for (number, change) in (1..).zip(&diff.changes) {
        out.line("");
        out.line(&format!(
            "{number}. {}{}",
            change.class,
            place(change.lines, &scenario.files)
        ));
        print_change(change, out);
        if trace {
            print_traces(change, scenario, out);
        }
    }
    for (heading, sentences) in [
        (
            "Outside routing, these changes may alter outcomes:",
            &diff.others,
        ),
        ("Not decided:", &diff.undecided),
    ] {
        if !sentences.is_empty() {
            out.line("");
            out.line(heading);
            sentences.iter().for_each(|it| out.line(&format!("- {it}")));
        }
    }
    print_resources(diff, &scenario.files, out);
}

fn print_change(change: &Change, out: &mut Printer) {
    change
        .differences
        .iter()
        .for_each(|it| out.line(&format!("   - {it}")));
    out.line(&format!("   - for example: `{}`", change.example()));
    for (when, story) in ["before", "after"].iter().zip(&change.stories) {
        out.line(&format!(
            "     - {when}: {} {}",
            story.status, story.verdict
        ));
    }
}

fn print_traces(change: &Change, scenario: &Scenario, out: &mut Printer) {
    let versions = [("Before", &scenario.baseline), ("After", &scenario.files)];
    for ((when, files), told) in versions.iter().zip(&change.stories) {
        out.line("");
        out.line(&format!("{when}:"));
        out.line("```");
        story::print(told, files, out);
        out.line("```");
    }
}

fn print_resources(diff: &Diff, files: &[File], out: &mut Printer) {
    out.line("");
    if diff.resources.is_empty() {
        return out.line("The xDS is the same.");
    }
    out.line("```diff");
    for resource in &diff.resources {
        out.line(&format!(
            "@@ {} {} of {} @@",
            resource.kind, resource.name, resource.proxy
        ));
        for hunk in &resource.hunks {
            let place = place(hunk.lines, files);
            if !place.is_empty() {
                out.line(&format!("#{place}"));
            }
            hunk.text.iter().for_each(|line| out.line(line));
        }
    }
    out.line("```");
}

fn place(lines: Option<Lines>, files: &[File]) -> String {
    let place = lines.and_then(|it| Some(format!(" ({}:{})", files.get(it.file)?.name, it.first)));
    place.unwrap_or_default()
}
