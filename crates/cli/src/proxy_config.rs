//! `xdslab proxy-config`.

use clap::ValueEnum;
use xdslab::{ProxyConfig, Section, Table};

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
    let (config, sound) = config_of(args.pod.as_deref(), &args.manifests)?;
    let section = match args.part {
        Part::Listener => Section::Listeners,
        Part::Route => Section::Routes,
        Part::Cluster => Section::Clusters,
        Part::Endpoint => Section::Endpoints,
        Part::Secret => Section::Secrets,
        Part::Bootstrap => Section::Bootstrap,
        Part::All => Section::All,
    };
    match args.output {
        Format::Json => out.document(&config.json(section)),
        Format::Yaml => out.document(&config.yaml(section)),
        Format::Short => print_tables(config.tables(section), out),
    }
    Ok(sound)
}

/// What the pod's proxy gets, and whether the input is free of errors.
pub fn config_of(pod: Option<&str>, manifests: &Manifests) -> Result<(ProxyConfig, bool), Failure> {
    let mut scenario = manifests.scenario()?;
    scenario.from = pod.map(namespace_first);
    let (lab, sound) = report::load(&scenario);
    Ok((lab.config(None)?, sound))
}

/// istioctl's `POD.NS` as `NS/POD`, which is taken too.
fn namespace_first(pod: &str) -> String {
    match pod.rsplit_once('.') {
        Some((name, namespace)) if !pod.contains('/') => format!("{namespace}/{name}"),
        _ => pod.to_owned(),
    }
}

fn print_tables(tables: Vec<Table>, out: &mut Printer) {
    for (
        index,
        Table {
            headings, mut rows, ..
        },
    ) in tables.into_iter().enumerate()
    {
        if index > 0 {
            out.line("");
        }
        rows.insert(0, headings.iter().map(ToString::to_string).collect());
        out.table(&rows);
    }
}
