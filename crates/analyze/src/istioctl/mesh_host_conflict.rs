//! IST0109: two VirtualServices steer one host for sidecars, which do not merge them.

use foldhash::HashMap;
use manifest::{Meta, VirtualService};
use smol_str::StrExt;
use source::Level;
use translate::lookup::{export_list, is_public};

use super::rule::{Section, rules};
use super::survey::{is_for_sidecars, name_of};

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    let (mut oldest, mut claims) = (HashMap::default(), Vec::new());
    for (index, (meta, spec)) in survey.routings.iter().enumerate() {
        for host in spec
            .hosts
            .iter()
            .filter(|_| is_for_sidecars(&spec.gateways))
        {
            let name = survey.full_host(host, meta).to_ascii_lowercase_smolstr();
            for audience in audiences(survey, meta, spec) {
                oldest.entry((name.clone(), audience)).or_insert(index);
                claims.push((index, host.span, name.clone(), audience));
            }
        }
    }
    let mut told = None;
    for (index, span, host, audience) in claims {
        let rival = |audience| {
            let other = oldest
                .get(&(host.clone(), audience))
                .filter(|it| **it != index)?;
            survey.routings.get(*other)
        };
        let (namespace, _) = audience;
        let (level, message) = if told == Some(span) {
            continue;
        } else if let Some((other, theirs)) = rival(audience) {
            let other = name_of(other);
            match survey
                .routings
                .get(index)
                .is_some_and(|(_, own)| hides(theirs, own))
            {
                true => (
                    Level::Error,
                    format!(
                        "sidecars follow only one VirtualService for {host}, and {other} comes first (by age, then name), so the `http` rules here get none of their requests"
                    ),
                ),
                false => (
                    Level::Info,
                    format!(
                        "{other} is also for {host}, and comes first; these rules still count for the ports, senders and protocols that it has no rule for"
                    ),
                ),
            }
        } else if let Some((other, _)) = rival((namespace, false)).or_else(|| rival(EVERYONE)) {
            (
                Level::Info,
                format!(
                    "{} is also for {host}, but sidecars in the namespace {namespace} prefer this one for its narrower `exportTo`",
                    name_of(other)
                ),
            )
        } else {
            continue;
        };
        found.add(level, "IST0109", span, &message);
        told = Some(span);
    }
}

/// A namespace, and whether it is the VirtualService's own, which ranks higher.
type Audience<'a> = (&'a str, bool);
const EVERYONE: Audience = ("*", false);

fn audiences<'a>(
    survey: &Survey<'a>,
    meta: &'a Meta,
    spec: &'a VirtualService,
) -> Vec<Audience<'a>> {
    let list = export_list(
        &spec.export_to,
        &survey.mesh.settings().virtual_service_export_to,
    );
    if is_public(list) {
        return vec![EVERYONE];
    }
    let home = meta.namespace.as_str();
    let names = list
        .iter()
        .map(|it| if it.value == "." { home } else { it.as_str() });
    names.map(|name| (name, name == home)).collect()
}

/// istiod passes over one that makes no route for a port or a sender.
fn hides(older: &VirtualService, younger: &VirtualService) -> bool {
    let older = rules(older);
    let http = older.iter().filter(|rule| rule.section == Section::Http);
    let mut matches = http.flat_map(|rule| &rule.matches);
    !younger.http.is_empty()
        && matches.any(|it| it.port.is_none() && !it.picks_sender && is_for_sidecars(it.gateways))
}
