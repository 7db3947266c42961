//! A summary of the extension configs.

use xds::Node;

use super::table::text;
use super::{Row, Section, Table};

pub(super) fn table(configs: &[Node]) -> Table {
    let row = |config: &Node| {
        let name = text(config, "name");
        let kind = config.get("typed_config").and_then(xds::extension_name);
        Row::new(name, config.origin, &[name, kind.unwrap_or_default()])
    };
    let rows = configs.iter().map(row).collect();
    Table::new(Section::Extensions, &["ECDS NAME", "TYPE"], rows)
}
