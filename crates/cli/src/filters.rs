//! The flags that narrow `xdslab proxy-config`.

use clap::ArgAction;
use xdslab::Filter;
use xdslab::Section::{self, All, Clusters, Endpoints, Listeners, Routes};

use crate::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Listeners, clusters or endpoints with this port
    #[arg(long)]
    port: Option<u16>,
    /// Listeners or endpoints with this address
    #[arg(long)]
    address: Option<String>,
    /// Listeners of this type
    #[arg(long = "type", value_name = "TYPE", ignore_case = true)]
    #[arg(value_parser = ["HTTP", "TCP", "HTTP+TCP", "UNKNOWN"])]
    listener_type: Option<String>,
    /// The route configuration of this name
    #[arg(long)]
    name: Option<String>,
    /// Clusters with this host, or part of one, in their name
    #[arg(long)]
    fqdn: Option<String>,
    /// Clusters with this subset, or part of one, in their name
    #[arg(long)]
    subset: Option<String>,
    /// Clusters of this direction
    #[arg(long, value_parser = ["inbound", "outbound"])]
    direction: Option<String>,
    /// The endpoints of this cluster
    #[arg(long)]
    cluster: Option<String>,
    /// Endpoints of this health, such as healthy
    #[arg(long)]
    status: Option<String>,
    /// With =false, one row for each listener or route configuration
    #[arg(long, action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", value_name = "BOOL")]
    verbose: Option<bool>,
}

impl Filters {
    /// Refuses a flag that would do nothing. The dump, which is `all` as JSON or YAML, is always whole.
    pub fn for_section(&self, section: Section, as_tables: bool) -> Result<Filter, Failure> {
        let flags: [(&str, bool, &[Section]); 10] = [
            (
                "port",
                self.port.is_some(),
                &[Listeners, Clusters, Endpoints],
            ),
            ("address", self.address.is_some(), &[Listeners, Endpoints]),
            ("type", self.listener_type.is_some(), &[Listeners]),
            ("name", self.name.is_some(), &[Routes]),
            ("fqdn", self.fqdn.is_some(), &[Clusters]),
            ("subset", self.subset.is_some(), &[Clusters]),
            ("direction", self.direction.is_some(), &[Clusters]),
            ("cluster", self.cluster.is_some(), &[Endpoints]),
            ("status", self.status.is_some(), &[Endpoints]),
            ("verbose", self.verbose.is_some(), &[Listeners, Routes]),
        ];
        for (flag, given, sections) in flags {
            let applies = sections.contains(&section) || (section == All && as_tables);
            if given && !applies {
                let names: Vec<_> = sections.iter().map(|it| format!("{it:?}")).collect();
                return Err(Failure::IdleFilter(flag, names.join(", ").to_lowercase()));
            }
        }
        Ok(self.filter())
    }

    fn filter(&self) -> Filter {
        let mut filter = Filter::default();
        filter.port = self.port.filter(|port| *port != 0);
        filter.address = self.address.clone();
        filter.listener_type = self.listener_type.clone();
        filter.name = self.name.clone();
        filter.fqdn = self.fqdn.clone();
        filter.subset = self.subset.clone();
        filter.direction = self.direction.clone();
        filter.cluster = self.cluster.clone();
        filter.status = self.status.clone();
        filter.brief = self.verbose == Some(false);
        filter
    }
}
