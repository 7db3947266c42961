//! Why a balancer chose an endpoint, and what outlier detection and circuit breakers did.

use engine::Event;
use engine::trace::{Algorithm, Factor, KeySource, Outlier, Pick, Sentence, Streak};

use super::words::{counted, duration, listed, percentage};
use super::{Atlas, Mark, Row};

pub(super) fn row(event: &Event, atlas: &Atlas) -> Option<Row> {
    Some(match event {
        Event::Pick(pick) => {
            let mark = if pick.endpoint.is_some() {
                Mark::Taken
            } else {
                Mark::Failed
            };
            Row::new(mark, "Balancer", clauses(pick, atlas))
        }
        Event::Outlier(outlier) => Row::new(Mark::Failed, "Outlier", finding(outlier, atlas)),
        Event::Overflow { limit } => Row::new(
            Mark::Failed,
            "Circuit breaker",
            format!("{limit} is 0, so not even one gets through"),
        ),
        _ => return None,
    })
}

/// Why a cluster that has endpoints offered none.
pub(super) fn no_pick(pick: &Pick, atlas: &Atlas) -> Option<String> {
    let explained = pick.endpoint.is_none() && !pick.factors.is_empty();
    explained.then(|| format!("The cluster has endpoints, but {}.", clauses(pick, atlas)))
}

fn clauses(pick: &Pick, atlas: &Atlas) -> String {
    let mut all: Vec<_> = pick.factors.iter().map(|it| factor(it, atlas)).collect();
    all.dedup();
    all.push(match &pick.endpoint {
        Some(endpoint) => choice(pick, &atlas.endpoint_title(endpoint)),
        None => "none can take the request".to_owned(),
    });
    all.join("; ")
}

fn choice(pick: &Pick, endpoint: &str) -> String {
    if pick.among == 1 {
        return format!("{endpoint} is the only choice");
    }
    let keyed = pick
        .factors
        .iter()
        .any(|it| matches!(it, Factor::Key { .. }));
    let name = match pick.algorithm {
        Algorithm::RoundRobin => "round robin",
        Algorithm::LeastRequest => "least request",
        Algorithm::Random => "the random balancer",
        Algorithm::RingHash => "ring hash",
        Algorithm::Maglev => "Maglev hashing",
    };
    let how = match pick.algorithm {
        _ if keyed => ", as it always will for this key",
        Algorithm::RingHash | Algorithm::Maglev => " by chance, as the request has no hash key",
        _ if pick.weighted => ", taking turns by weight",
        Algorithm::RoundRobin => ", whose turn it is",
        Algorithm::LeastRequest => " by chance, as all are idle",
        Algorithm::Random => "",
    };
    format!("of {} endpoints, {name} picks {endpoint}{how}", pick.among)
}

fn factor(factor: &Factor, atlas: &Atlas) -> String {
    match factor {
        Factor::Subset { wanted, used } => {
            let asked = match &wanted[..] {
                [] => "the route names no subset".to_owned(),
                labels => format!("the route asks for the subset with {}", listed(labels)),
            };
            let outcome = match used.as_deref() {
                Some([]) => ", and the fallback is any endpoint".to_owned(),
                Some(used) if used == wanted => String::new(),
                Some(used) => format!(", and the fallback is the one with {}", listed(used)),
                None => ", which finds no endpoint, even by fallback".to_owned(),
            };
            asked + &outcome
        }
        Factor::Ejected { endpoint, left } => format!(
            "{} was ejected for failing, and returns in {}",
            atlas.endpoint_title(endpoint),
            duration(*left)
        ),
        Factor::Unhealthy(count) => {
            format!("health rules out {}", counted(*count as u64, "endpoint"))
        }
        Factor::Priority { priority, percent } => {
            let rank = if *priority == 0 {
                "the first choice"
            } else {
                "a fallback"
            };
            format!("priority {priority}, {rank}, takes {percent}% of such attempts")
        }
        Factor::Degraded => "too few endpoints are healthy, so degraded ones help out".to_owned(),
        Factor::Panic {
            available,
            size,
            threshold,
        } => format!(
            "with {available} of {size} healthy, under the panic threshold of {threshold}%, \
             Envoy stops trusting health"
        ),
        Factor::Locality { name, share } => {
            format!(
                "it is the turn of locality {name}, which takes {}",
                percentage(*share)
            )
        }
        Factor::Key { source, value } => {
            let (kind, name) = match source {
                KeySource::Header(name) => ("header ", name.as_str()),
                KeySource::Cookie(name) => ("cookie ", name.as_str()),
                KeySource::NewCookie(name) => ("the newly made cookie ", name.as_str()),
                KeySource::Query(name) => ("query parameter ", name.as_str()),
                KeySource::SourceIp => ("the client's address", ""),
            };
            format!("{kind}{name} gives the hash key \"{value}\"")
        }
        Factor::Repicked(count) => {
            format!(
                "the retry turned down {} already tried",
                counted((*count).into(), "pick")
            )
        }
    }
}

fn finding(outlier: &Outlier, atlas: &Atlas) -> String {
    let failure = match outlier.streak {
        Streak::Gateway => "gateway error",
        Streak::ServerError => "server error",
        Streak::LocalOrigin => "connection failure",
    };
    let outcome = match outlier.sentence {
        Sentence::Ejected { length, back_in } => format!(
            "is ejected for {}, and returns at the first check after that, in {}",
            duration(length),
            duration(back_in)
        ),
        Sentence::Capped { percent } => {
            format!("stays in, as at most {percent}% of the endpoints may be ejected")
        }
        Sentence::Spared { percent } => {
            format!("stays in, as only {percent}% of such ejections are enforced")
        }
    };
    format!(
        "after {} in a row, {} {outcome}",
        counted(outlier.count.into(), failure),
        atlas.endpoint_title(&outlier.endpoint)
    )
}
