//! `xdslab rollout`

mod order;

use std::path::PathBuf;

use xdslab::rollout::{ProxyStatus, Push, Run, Window, spell_time};

use crate::{Failure, Format, Printer, input, printer, report};

#[derive(clap::Args)]
pub struct Args {
    /// A scenario with a `rollout` or a `baseline`, or - for standard input
    scenario: PathBuf,
    /// Write the files of the safe order to this folder, which must be new or empty
    #[arg(long, value_name = "FOLDER")]
    write_steps: Option<PathBuf>,
    /// How to print the result
    #[arg(short, long, value_name = "FORMAT", default_value = "text")]
    output: Format,
}

pub fn run(args: &Args, out: &mut Printer) -> Result<bool, Failure> {
    let mut scenario = input::scenario_at(&args.scenario)?;
    input::read_paths(&mut scenario.baseline, &args.scenario)?;
    let name = || args.scenario.display().to_string();
    let mut run = Run::start(&scenario).map_err(|why| Failure::Rollout(name(), why))?;
    let sound = tell_problems(&run);
    run.advance(usize::MAX);
    let order = order::of(&scenario);
    match args.output {
        Format::Json => {
            let mut report = run.to_json();
            report["safeOrder"] = serde_json::json!(order);
            out.json(&report);
        }
        Format::Text => {
            print(&run, out);
            order.iter().for_each(|it| order::print(it, out));
        }
    }
    if let Some(folder) = &args.write_steps {
        printer::note(&order::write(order.as_ref(), folder)?);
    }
    Ok(sound)
}

/// Only what is left out of the model: a rollout may well pass through a broken state. Returns
/// whether a cluster would take every resource.
fn tell_problems(run: &Run) -> bool {
    let mut problems = run.lab().problems();
    problems.retain(|it| it.refused || it.code == "not-modelled");
    for problem in &problems {
        printer::note(&report::problem(problem));
    }
    run.istiod_is_up().is_none() || !problems.iter().any(|it| it.refused)
}

fn print(run: &Run, out: &mut Printer) {
    let sent = run.requests();
    let failed = sent.iter().filter(|it| it.failed).count();
    out.line(&format!("{failed} of {} requests failed.", sent.len()));
    if sent.iter().any(|it| it.uncertain) {
        out.line("Some passed what is not modelled, so a real mesh may do otherwise.");
    }
    out.line("");
    out.table(&timeline(run));
    if run.istiod_is_up() == Some(false) {
        out.line("");
        out.line("istiod is down, so there is no proxy-status.");
    } else if run.istiod_is_up().is_some() {
        out.line("");
        out.table(&statuses(run));
    }
}

/// Of the pushes, those to the sender's proxy and any that another refused.
fn timeline(run: &Run) -> Vec<Vec<String>> {
    let mut lines = Vec::new();
    for event in run.events() {
        lines.push((event.at, event.title.clone()));
        lines.extend(event.details.iter().map(|it| (event.at, format!("  {it}"))));
    }
    let sender = run.lab().sender().ok();
    for push in run.pushes() {
        let proxy = (push.pod.as_ref()).map(|it| format!("{}/{}", it.namespace, it.name));
        if proxy.is_none() || proxy == sender || push.accepted() == Some(false) {
            let words = push_words(&push, proxy.as_deref().unwrap_or("Envoy"));
            lines.push((push.applied.unwrap_or(push.sent), words));
        }
    }
    lines.extend(run.windows().iter().map(|it| (it.from, window_words(it))));
    lines.sort_by_key(|(at, _)| *at);
    let row = |(at, words)| vec![spell_time(at), words];
    lines.into_iter().map(row).collect()
}

fn push_words(push: &Push, proxy: &str) -> String {
    let (of, version) = (push.xds_type, &push.version);
    let what = format!("{} ({}) of version {version}", of.noun(), of.name());
    match (push.applied, push.rejections.first()) {
        (None, _) => format!("{what} are on their way to {proxy}"),
        (_, Some(why)) => format!("{proxy} refuses {what}: {}", why.message),
        _ if push.asked.is_some() => format!("{proxy} takes the {what} that it asked for"),
        _ => format!("{proxy} takes {what}"),
    }
}

fn window_words(window: &Window) -> String {
    let flags = window.flags.iter();
    let flags: String = flags
        .map(|(flag, n)| format!(", {n} with {flag}"))
        .collect();
    let to = spell_time(window.to);
    format!("FAILING until {to}: {} requests{flags}", window.requests)
}

fn statuses(run: &Run) -> Vec<Vec<String>> {
    let heads = ProxyStatus::COLUMNS.map(|it| it.name());
    let row = |name: String, cells: &[&str]| {
        let cells = cells.iter().map(|it| (*it).to_owned());
        std::iter::once(name).chain(cells).collect()
    };
    let mut rows = vec![row("NAME".to_owned(), &heads)];
    for ProxyStatus { pod, states } in run.proxy_status() {
        let name = format!("{}.{}", pod.name, pod.namespace);
        rows.push(match states {
            Some(states) => row(name, &states.map(|it| it.name())),
            None => row(name, &["(not connected)"]),
        });
    }
    rows
}
