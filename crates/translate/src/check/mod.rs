//! Mistakes that a cluster accepts but that break traffic, whichever proxy sends it.

mod after_catch_all;
mod dropped_delegation;
mod empty_subset;
mod ingress;
mod missing_credential;
mod missing_destination;
mod other_modes;
mod remedies;
mod shared_egress_proxy;
mod unread_settings;

use source::Diagnostic;

pub use self::after_catch_all::move_above;
pub(crate) use self::after_catch_all::takes_everything;
use crate::Mesh;

pub(crate) fn all(mesh: &Mesh) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    missing_destination::check(mesh, &mut found);
    after_catch_all::check(mesh, &mut found);
    dropped_delegation::check(mesh, &mut found);
    empty_subset::check(mesh, &mut found);
    ingress::check(mesh, &mut found);
    missing_credential::check(mesh, &mut found);
    other_modes::check(mesh, &mut found);
    shared_egress_proxy::check(mesh, &mut found);
    unread_settings::check(mesh, &mut found);
    found
}
