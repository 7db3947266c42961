//! IST0130, IST0131: a match repeats an earlier one, or plainly lies within it.

use source::{Diagnostic, Level};
use translate::move_above;

use super::rule::{Match, Rule, Section, rules, spelling};

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    for (_, spec) in &survey.routings {
        let rules = rules(spec);
        let mut earlier: Vec<(&Rule, &Match)> = Vec::new();
        for rule in &rules {
            earlier.retain(|(other, _)| other.section == rule.section);
            let mut covered = Vec::new();
            for own in &rule.matches {
                match earlier
                    .iter()
                    .find(|(_, other)| covers(other, own, rule.section))
                {
                    Some((by, _)) => covered.push((own.span, *by)),
                    // What a delegate has no rule for goes on to the next rule.
                    None if rule.delegates || earlier.len() == MOST_COMPARED => {}
                    None => earlier.push((rule, own)),
                }
            }
            if survey.is_told("IST0130", rule.span) {
                continue;
            }
            if covered.len() == rule.matches.len() {
                let mut labels: Vec<_> = covered.iter().map(|(_, by)| by.label.as_str()).collect();
                labels.dedup();
                let (label, labels) = (&rule.label, labels.join(" or "));
                let message = format!(
                    "{label} gets no traffic: all that it matches is taken first by {labels}"
                );
                let first = covered.iter().map(|(_, by)| by).min_by_key(|by| by.span);
                let fix = first.map(|first| move_above(rule.whole, &first.label, first.whole));
                let finding = Diagnostic::new(Level::Warning, "IST0130", rule.span, message);
                found.0.push(finding.with_fix(fix));
                continue;
            }
            for (span, by) in covered {
                let message = format!(
                    "this match decides nothing: all that it matches is taken first by {}",
                    by.label
                );
                found.add(Level::Info, "IST0131", span, &message);
            }
        }
    }
}

/// Keeps the work linear in the number of matches.
const MOST_COMPARED: usize = 500;

fn covers(earlier: &Match, later: &Match, section: Section) -> bool {
    let (wide, narrow) = (&earlier.conditions, &later.conditions);
    if section != Section::Http {
        // Envoy picks the most specific filter chain, so only a repeat or a catch-all hides one.
        return wide.is_empty() || wide == narrow;
    }
    covers_path(earlier, later) && wide.iter().all(|condition| narrow.contains(condition))
}

fn covers_path(earlier: &Match, later: &Match) -> bool {
    let [wide, narrow] = [earlier, later].map(|it| it.uri.map_or(("any", ""), spelling));
    match (wide, narrow) {
        (("any", _) | ("prefix", "/"), _) => true,
        _ if later.any_case && !earlier.any_case => false,
        (("prefix", start), ("prefix" | "exact", path)) => path.starts_with(start),
        _ => wide == narrow,
    }
}
