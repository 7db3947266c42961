//! What short hosts and `gateways` entries mean, in words.

use translate::{Meaning, Name};

pub(crate) fn sentence(Name { written, meaning }: &Name) -> String {
    let written = &written.value;
    match meaning {
        Meaning::Host(full) => format!("`{written}` means {full}"),
        Meaning::NotCompleted(meant) => format!(
            "`{written}` is left as written, since only a name without a dot is completed: it is not {meant}"
        ),
        Meaning::Sidecars => format!("`{written}` means every sidecar"),
        Meaning::Gateway { name, exists: true } => format!("`{written}` means the Gateway {name}"),
        Meaning::Gateway { name, .. } => format!(
            "`{written}` means the Gateway {name}, which does not exist. One in another namespace is written `namespace/name`"
        ),
    }
}
