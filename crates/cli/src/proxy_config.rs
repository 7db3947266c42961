//! `xdslab proxy-config`.

use clap::ValueEnum;
use xdslab::{ProxyConfig, Section, Table};

use crate::filters::Filters;
use crate::input::Manifests;
use crate::{Failure, Printer, report};

#[derive(clap::Args)]
pub struct Args {
    /// Which resources to print
    #[arg(value_name = "TYPE")]
    part: Part,
    /// Whose proxy it is [default: client]
    #[arg(value_name = "POD[.NS]")]
    pod: Option<String>,
    #[command(flatten)]
    manifests: Manifests,
    /// How to print them
    #[arg(short, long, value_name = "FORMAT", default_value = "short")]
    output: Format,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    #[value(aliases = ["listeners", "l"])]
    Listener,
    #[value(aliases = ["routes", "r"])]
    Route,
    #[value(aliases = ["clusters", "c"])]
    Cluster,
    #[value(aliases = ["endpoints", "ep"])]
    Endpoint,
    #[value(aliases = ["secrets", "s"])]
    Secret,
    #[value(alias = "ec")]
    Ecds,
    #[value(alias = "b")]
    Bootstrap,
    #[value(alias = "a")]
    All,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Short,
    Json,
    Yaml,
}

pub fn run(args: &Args, out: &mut Printer) -> Result<bool, Failure> {
    let section = match args.part {
        Part::Listener => Section::Listeners,
        Part::Route => Section::Routes,
        Part::Cluster => Section::Clusters,
        Part::Endpoint => Section::Endpoints,
        Part::Secret => Section::Secrets,
        Part::Ecds => Section::Extensions,
        Part::Bootstrap => Section::Bootstrap,
        Part::All => Section::All,
    };
    let filter = (args.filters).for_section(section, matches!(args.output, Format::Short))?;
    let (config, sound) = config_of(args.pod.as_deref(), &args.manifests)?;
    let selection = config.select(section, filter);
    match args.output {
        Format::Json => {
            selection.stream_json(|piece| out.piece(piece));
            out.line("");
        }
        Format::Yaml => out.document(&selection.yaml()),
        Format::Short => print_tables(selection.tables(), out),
    }
    Ok(sound)
}

/// What the pod's proxy gets, and whether the input is free of errors.
pub fn config_of(pod: Option<&str>, manifests: &Manifests) -> Result<(ProxyConfig, bool), Failure> {
    let mut scenario = manifests.scenario()?;
    scenario.from = pod.map(namespace_first);
    let (lab, sound) = report::load(&scenario);
    drop(scenario);
    let config = lab.config(None)?;
    crate::leave(lab);
    Ok((config, sound))
}

/// istioctl's `POD.NS` as `NS/POD`, which is taken too.
pub fn namespace_first(pod: &str) -> String {
    match pod.rsplit_once('.') {
        Some((name, namespace)) if !pod.contains('/') => format!("{namespace}/{name}"),
        _ => pod.to_owned(),
    }
}

fn print_tables(tables: Vec<Table>, out: &mut Printer) {
    for (index, table) in tables.into_iter().enumerate() {
        if index > 0 {
            out.line("");
        }
        let headings: Vec<_> = table.headings.iter().map(ToString::to_string).collect();
        let mut rows = Vec::from_iter((!headings.is_empty()).then_some(headings));
        rows.extend(table.rows.into_iter().map(|row| row.cells));
        // istioctl's own spacing, so that the two outputs can be compared line by line.
        let gap = match table.section {
            Section::Listeners | Section::Bootstrap => 1,
            _ => 5,
        };
        out.spaced_table(&rows, gap);
    }
}
