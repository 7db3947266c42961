//! What access policies decided, and the line that the proxy logged.

use engine::trace::{
    Access, Condition, Field, PolicyAction, Ruling, TokenCheck, TriedPolicy, Wanted,
};
use engine::{Event, Handled, Step};
use translate::{Fate, Outcome, Part, Reason};
use xds::Origin;

use super::{Atlas, Mark, Row, Stage, conditions, credentials};

/// The stages of the filters that authenticate and authorize.
pub(super) fn stage(step: &Step, atlas: &Atlas) -> Option<Stage> {
    let row = match &step.event {
        Event::Access(access) => return Some(policies(access, step.origin, atlas)),
        Event::Token(check) => credentials::token_row(check),
        Event::Consultation(asked) => credentials::consultation_row(asked, atlas),
        _ => return None,
    };
    Some(row.linked(atlas.line_link(step.origin)).into())
}

/// Who is calling, said once before the first policy.
pub(super) fn introduce_caller(stages: &mut Vec<Stage>, steps: &[Step]) {
    let first = steps.iter().find_map(|step| match &step.event {
        Event::Access(access) => Some(access),
        _ => None,
    });
    let Some(access) = first else { return };
    let text = match access.peer.as_ref().filter(|it| !it.is_empty()) {
        Some(peer) => format!("{}, by its certificate", bare(peer)),
        None => "has no identity, since it did not use mutual TLS".to_owned(),
    };
    let is_guard = |it: &Stage| [label(access), credentials::TOKEN].contains(&&*it.head.label);
    if let Some(place) = stages.iter().position(is_guard) {
        stages.insert(place, Row::new(Mark::Plain, "Caller", text).into());
    }
}

/// istiod names a rule `ns[NAMESPACE]-policy[NAME]-rule[INDEX]`.
struct RuleName<'a> {
    namespace: &'a str,
    policy: &'a str,
    index: usize,
}

impl<'a> RuleName<'a> {
    fn read(name: &'a str) -> Option<Self> {
        let (namespace, rest) = name.split_once("ns[")?.1.split_once("]-policy[")?;
        let (policy, rest) = rest.split_once("]-rule[")?;
        let index = rest.split_once(']')?.0.parse().ok()?;
        Some(RuleName {
            namespace,
            policy,
            index,
        })
    }

    fn of(fate: &'a Fate) -> Option<Self> {
        let Part::AccessRule(index) = fate.part else {
            return None;
        };
        let (namespace, policy) = (&*fate.resource.namespace, &*fate.resource.name);
        Some(RuleName {
            namespace,
            policy,
            index,
        })
    }

    fn title(&self) -> String {
        let number = self.index.saturating_add(1);
        format!("rule {number} of policy {}/{}", self.namespace, self.policy)
    }
}

fn title(name: &str) -> String {
    RuleName::read(name).map_or_else(|| format!("policy \"{name}\""), |it| it.title())
}

fn is_custom(access: &Access) -> bool {
    (access.tried.first()).is_some_and(|it| it.name.starts_with("istio-ext-authz"))
}

fn label(access: &Access) -> &'static str {
    match (access.action, access.shadow) {
        _ if is_custom(access) => "CUSTOM policies",
        (PolicyAction::Log, _) => "AUDIT policies",
        (PolicyAction::Deny, false) => "DENY policies",
        (PolicyAction::Deny, true) => "DENY, as a dry run",
        (PolicyAction::Allow, false) => "ALLOW policies",
        (PolicyAction::Allow, true) => "ALLOW, as a dry run",
    }
}

fn policies(access: &Access, origin: Origin, atlas: &Atlas) -> Stage {
    let mark = match (access.shadow, access.denied) {
        (true, _) => Mark::Plain,
        (false, true) => Mark::Failed,
        (false, false) => Mark::Taken,
    };
    let mut rows: Vec<_> = (access.tried.iter())
        .map(|it| rule_row(it, access, atlas))
        .collect();
    for fate in left_out(access, atlas) {
        let name = RuleName::of(fate).map(|it| it.title()).unwrap_or_default();
        let row = Row::new(
            Mark::NotTried,
            name,
            "tests an HTTP field, so istiod leaves it out for TCP",
        );
        rows.push(row.linked(atlas.line_link(fate.span.into())));
    }
    Stage {
        head: Row::new(mark, label(access), decision(access)).linked(atlas.line_link(origin)),
        rows,
        open: access.denied && !access.shadow,
    }
}

/// The ALLOW rules that a connection had no chance to match.
fn left_out<'a>(access: &Access, atlas: &Atlas<'a>) -> Vec<&'a Fate> {
    let counts = access.on_connection && access.action == PolicyAction::Allow && !access.shadow;
    let is_dropped =
        |it: &&Fate| matches!(it.outcome, Outcome::LeftOut(Reason::AllowNeedsHttp { .. }));
    atlas
        .fates()
        .iter()
        .take_while(|_| counts)
        .filter(is_dropped)
        .collect()
}

/// Whether the rule lost its HTTP fields on the way to a TCP port.
fn is_widened(rule: &TriedPolicy, access: &Access, atlas: &Atlas) -> bool {
    let is_stripped =
        |it: &Fate| matches!(it.outcome, Outcome::LeftOut(Reason::FieldNeedsHttp { .. }));
    let is_own = |it: &Fate| Some(it.span) == rule.origin.span();
    access.on_connection && atlas.fates().iter().any(|it| is_own(it) && is_stripped(it))
}

fn rule_row(rule: &TriedPolicy, access: &Access, atlas: &Atlas) -> Row {
    let matches = rule.principal && rule.permission;
    let mut text = match (rule.conditions.is_empty(), matches) {
        (true, true) => "has no condition, so it matches everything".to_owned(),
        (true, false) => "matches nothing, as a policy without rules does".to_owned(),
        (false, _) => reasons(&rule.conditions),
    };
    if is_widened(rule, access, atlas) {
        text += " (on a TCP port, its HTTP fields are left out)";
    }
    let mark = if matches { Mark::Taken } else { Mark::Missed };
    Row::new(mark, title(&rule.name), text).linked(atlas.line_link(rule.origin))
}

/// The values of one field are told together.
fn reasons(all: &[Condition]) -> String {
    let same = |a: &Condition, b: &Condition| (&a.field, a.inverted) == (&b.field, b.inverted);
    let sentence = |group: &[Condition]| {
        let mut one = group.first()?.clone();
        let mut wishes: Vec<_> = group.iter().map(as_written).collect();
        one.wanted = if wishes.len() == 1 {
            wishes.pop()?
        } else {
            Wanted::AnyOf(wishes)
        };
        if one.field == Field::Identity {
            one.got = one.got.map(|it| bare(&it).into());
        }
        Some(conditions::of_policy(&one))
    };
    let sentences: Vec<_> = all.chunk_by(same).filter_map(sentence).collect();
    sentences.join("; ")
}

/// Undoes the regexes that istiod makes of `*` and of a namespace.
fn as_written(condition: &Condition) -> Wanted {
    match (&condition.wanted, condition.field == Field::Identity) {
        (Wanted::Regex(regex), _) if regex == ".+" => Wanted::Present,
        (Wanted::Exact(name), true) => Wanted::Exact(bare(name).into()),
        (Wanted::Prefix(name), true) => Wanted::Prefix(bare(name).into()),
        (Wanted::Regex(regex), true) => {
            let inner = regex
                .strip_prefix(".*")
                .and_then(|it| it.strip_suffix(".*"));
            match inner.filter(|it| !it.contains(['*', '\\'])) {
                Some(namespace) => Wanted::Contains(namespace.into()),
                None => condition.wanted.clone(),
            }
        }
        (wanted, _) => wanted.clone(),
    }
}

/// As policies write an identity.
fn bare(identity: &str) -> &str {
    identity.strip_prefix("spiffe://").unwrap_or(identity)
}

fn decision(access: &Access) -> String {
    let verb = match (access.action, access.shadow) {
        (_, true) if is_custom(access) => "hands it to the provider",
        (PolicyAction::Allow, false) => "allows it",
        (PolicyAction::Allow, true) => "would allow it",
        (PolicyAction::Deny, false) => "denies it",
        (PolicyAction::Deny, true) => "would deny it",
        (PolicyAction::Log, _) => "marks it for the audit log",
    };
    let subject = access
        .matched
        .as_deref()
        .map_or("no policy".to_owned(), title);
    format!("{subject} {verb}")
}

/// In a clause, if this step refused the request.
pub(super) fn refusal(step: &Step) -> Option<String> {
    let words = match &step.event {
        Event::Access(access) if access.denied && !access.shadow => return Some(decision(access)),
        Event::Token(TokenCheck::Valid { .. } | TokenCheck::Missing { allowed: true }) => {
            return None;
        }
        Event::Token(_) => "it has no valid token",
        Event::Consultation(asked) if asked.ruling == Ruling::Denied => "the provider denies it",
        Event::Consultation(asked) if asked.ruling == Ruling::Failed => "the provider failed",
        _ => return None,
    };
    Some(words.to_owned())
}

/// Why this step refused the request, if it did.
pub(super) fn cause(step: &Step, atlas: &Atlas) -> Option<String> {
    refusal(step)?;
    match &step.event {
        Event::Access(access) => Some(denial(access, atlas)),
        Event::Token(check) => Some(format!(
            "The request {}.",
            credentials::token_row(check).text
        )),
        Event::Consultation(asked) => Some(format!(
            "The provider {}.",
            credentials::consultation_row(asked, atlas).text
        )),
        _ => None,
    }
}

fn denial(access: &Access, atlas: &Atlas) -> String {
    let matched = access.tried.last().filter(|_| access.matched.is_some());
    let mut text = match matched {
        Some(rule) if rule.name.ends_with("bad-CUSTOM-action") => format!(
            "It matches {}, whose provider istiod cannot use, so it is denied. The provider must \
             be in the mesh's `extensionProviders`, its Service must exist, and a pod can have \
             only one.",
            title(&rule.name)
        ),
        Some(rule) => {
            let row = rule_row(rule, access, atlas);
            format!("It is denied by {}: {}.", row.label, row.text)
        }
        None => "No policy allowed it: where there are ALLOW policies, a request must match one \
                 of their rules."
            .to_owned(),
    };
    if !left_out(access, atlas).is_empty() {
        text += " This port is TCP, so rules that test HTTP fields are left out.";
    }
    let about_identity = (access.tried.iter()).any(|it| it.permission && it.asks_identity);
    match &access.peer {
        _ if !about_identity => text,
        Some(peer) if !peer.is_empty() => format!("{text} The client's identity is {peer}."),
        _ => format!("{text} Without mutual TLS, the client has no identity."),
    }
}

pub(super) fn log_stage(handled: &Handled) -> Option<Stage> {
    let line = handled.access_log_line()?;
    let note = "the clock is virtual, only the proxy's own bodies count as bytes, and its port \
                towards the upstream is left out";
    Some(Stage {
        head: Row::new(Mark::Plain, "Access log", "in Istio's default format"),
        rows: vec![
            Row::new(Mark::Plain, "line", line),
            Row::new(Mark::Plain, "note", note),
        ],
        open: false,
    })
}
