//! `xdslab export`.

use crate::input::Manifests;
use crate::proxy_config::config_of;
use crate::{Failure, Printer};

#[derive(clap::Subcommand)]
pub enum Target {
    /// A static bootstrap on loopback addresses, with a proxy's outbound routes
    Envoy {
        /// Whose proxy it is [default: client]
        #[arg(value_name = "POD[.NS]")]
        pod: Option<String>,
        #[command(flatten)]
        manifests: Manifests,
    },
}

pub fn run(target: &Target, out: &mut Printer) -> Result<bool, Failure> {
    let Target::Envoy { pod, manifests } = target;
    let (config, sound) = config_of(pod.as_deref(), manifests)?;
    out.document(&config.to_bootstrap());
    Ok(sound)
}
