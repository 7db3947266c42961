//! The DestinationRule of a Service, and which of its subsets hold the pod.

use manifest::{Kind, Subset};
use translate::{Fate, Outcome, Part};
use xds::Node;

use super::{Sheet, title};

const KIND: &str = "DestinationRule";

/// Returns the names of the subsets that the pod is in.
pub(super) fn describe<'a>(sheet: &mut Sheet<'a>, cluster: &Node, fates: &[Fate]) -> Vec<&'a str> {
    let Some(first) = sheet.credited(KIND, cluster) else {
        sheet.say(1, None, "No DestinationRule, so no subsets".to_owned());
        return Vec::new();
    };
    let mut rules = vec![(first, "")];
    for Fate {
        resource,
        part,
        outcome,
        ..
    } in fates
    {
        if matches!((part, outcome), (Part::Whole, Outcome::Merged(into)) if into.span == first.meta.name.span)
            && let Some(rule) = sheet.resource(KIND, &resource.namespace, &resource.name)
        {
            rules.push((rule, ", merged into the first"));
        }
    }
    let (mut named, mut own) = (Vec::new(), Vec::new());
    for (rule, remark) in rules {
        let Kind::DestinationRule(spec) = &rule.kind else {
            continue;
        };
        sheet.say(1, Some(rule.meta.name.span), title(rule) + remark);
        for subset in &spec.subsets {
            let name = subset.name.as_str();
            if !named.contains(&name) {
                named.push(name);
                own.extend(membership(sheet, subset).then_some(name));
            }
        }
    }
    own
}

fn membership(sheet: &mut Sheet, subset: &Subset) -> bool {
    let (name, labels) = (&subset.name.value, &sheet.pod.labels);
    let mut wanted = subset.labels.iter();
    let lacking = wanted.find(|label| labels.text(&label.key) != Some(label.value.as_str()));
    let text = match lacking {
        None => format!("In subset {name}"),
        Some(label) => format!(
            "Not in subset {name}, which needs the label `{}: {}`",
            label.key, label.value.value
        ),
    };
    sheet.say(2, Some(subset.span), text);
    lacking.is_none()
}
