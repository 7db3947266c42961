//! Which service keeps an address and port that two want.

use super::{ANYWHERE, Family, Listener, Opening};
use crate::mesh::Dialect;

/// What becomes of a port whose address has a listener already.
pub(super) enum Meeting {
    Replaces,
    /// Its chains are added, where their conditions are new.
    Joins,
    /// The listener's route table serves it too.
    Shares,
    Loses,
}

pub(super) fn meet(known: &Listener, opening: Opening) -> Meeting {
    let (family, dialect) = known.speaks;
    // A database's server speaks first, so it cannot wait for a client's bytes to be inspected.
    let is_database = |dialect| matches!(dialect, Dialect::Mongo | Dialect::MySql);
    match (opening.family(), family) {
        _ if known.sealed => Meeting::Shares,
        _ if opening.dialect == Dialect::HttpProxy => Meeting::Replaces,
        (Family::Http, Family::Http | Family::Both) => Meeting::Shares,
        (Family::Both, Family::Both)
            if known.address.ip() == ANYWHERE || known.origin == opening.span =>
        {
            Meeting::Shares
        }
        (Family::Both, Family::Both) => Meeting::Loses,
        _ if opening.dialect != dialect
            && (is_database(dialect) || is_database(opening.dialect)) =>
        {
            Meeting::Loses
        }
        (Family::Both, Family::Http) => Meeting::Replaces,
        _ => Meeting::Joins,
    }
}
