//! `xdslab describe`.

use xdslab::describe::Fact;
use xdslab::{ASSUMED_FILE, Scenario};

use crate::input::Manifests;
use crate::proxy_config::namespace_first;
use crate::{Failure, Printer, report};

#[derive(clap::Args)]
pub struct Args {
    /// A pod, or a workload for its first pod
    #[arg(value_name = "POD[.NS]")]
    pod: String,
    #[command(flatten)]
    manifests: Manifests,
}

pub fn run(args: &Args, out: &mut Printer) -> Result<bool, Failure> {
    let scenario = args.manifests.scenario()?;
    let (lab, sound) = report::load(&scenario);
    let pod = namespace_first(&args.pod);
    print(lab.describe(Some(&pod))?, &scenario, out);
    let applied = lab.applied(Some(&pod));
    if !applied.is_empty() {
        out.line("");
        out.line("What applied to its own proxy:");
        print(applied, &scenario, out);
    }
    Ok(sound)
}

fn print(facts: Vec<Fact>, scenario: &Scenario, out: &mut Printer) {
    for fact in facts {
        let place = fact
            .lines
            .map(|lines| match scenario.files.get(lines.file) {
                Some(file) => format!(" ({}:{})", file.name, lines.first),
                None => format!(" ({ASSUMED_FILE})"),
            });
        let indent = "  ".repeat(fact.depth.into());
        out.line(&format!(
            "{indent}{}{}",
            fact.text,
            place.unwrap_or_default()
        ));
    }
}
