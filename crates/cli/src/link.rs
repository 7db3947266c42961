//! `xdslab link`.

use std::path::{Path, PathBuf};

use xdslab::Scenario;

use crate::input::{self, Manifests};
use crate::{Failure, Printer, printer};

#[derive(clap::Args)]
#[command(override_usage = "xdslab link [OPTIONS] <SCENARIO | --filename <PATH>>")]
pub struct Args {
    /// A scenario file, or - for standard input
    #[arg(conflicts_with_all = ["files", "no_assume"], required_unless_present = "files")]
    scenario: Option<PathBuf>,
    #[command(flatten)]
    manifests: Option<Manifests>,
    /// The playground's address, to print a whole URL
    #[arg(long, value_name = "URL")]
    base: Option<String>,
}

pub fn run(args: &Args, out: &mut Printer) -> Result<bool, Failure> {
    let scenario = match (&args.scenario, &args.manifests) {
        (Some(path), _) => with_every_file(path)?,
        (None, Some(manifests)) => manifests.scenario()?,
        (None, None) => Scenario::default(),
    };
    let shareable = scenario.shareable();
    let fragment = shareable.scenario.to_link()?;
    shareable
        .notices
        .iter()
        .for_each(|notice| printer::note(notice));
    let page = args.base.as_deref().and_then(|base| base.split('#').next());
    out.line(&format!("{}#{fragment}", page.unwrap_or_default()));
    Ok(true)
}

/// A link also holds the files that no request needs.
fn with_every_file(path: &Path) -> Result<Scenario, Failure> {
    let mut scenario = input::scenario_at(path)?;
    input::read_paths(&mut scenario.baseline, path)?;
    for step in &mut scenario.steps {
        input::read_paths(&mut step.files, path)?;
        if let Some(baseline) = &mut step.baseline {
            input::read_paths(baseline, path)?;
        }
        if let Some(solution) = &mut step.solution {
            input::read_paths(&mut solution.files, path)?;
        }
    }
    Ok(scenario)
}
