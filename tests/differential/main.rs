//! Sends the same requests through a real Envoy and through the lab, and compares what they do.

mod bench;
mod changes;
mod dice;
mod envoy;
mod export;
mod http;
mod matchers;
mod pair;
mod requests;
mod tables;
mod updates;

use std::collections::BTreeMap;

use dice::Dice;
use pair::Pair;

const TABLES_PER_ENVOY: usize = 50;
const REQUESTS_PER_TABLE: usize = 80;

fn setting(name: &str, default: usize) -> usize {
    let read = |text: String| {
        text.parse()
            .unwrap_or_else(|_| panic!("{name} is a number"))
    };
    std::env::var(name).map_or(default, read)
}

#[test]
fn generated_tables_route_as_in_envoy() {
    let Some(program) = envoy::program() else {
        return;
    };
    let per_envoy = TABLES_PER_ENVOY * REQUESTS_PER_TABLE;
    let rounds = setting("DIFFERENTIAL_REQUESTS", per_envoy).div_ceil(per_envoy);
    let first_seed = setting("DIFFERENTIAL_SEED", 1);
    let (mut endings, mut disagreements) = (BTreeMap::new(), Vec::new());
    for seed in first_seed..first_seed + rounds {
        let dice = &mut Dice::new(seed as u64);
        let tables: Vec<_> = (0..TABLES_PER_ENVOY).map(|_| tables::table(dice)).collect();
        let managers: Vec<_> = tables.iter().map(|table| table.manager.clone()).collect();
        let mut pair = Pair::start(&program, &managers);
        let mut probes = Vec::new();
        for (table, &port) in tables.iter().zip(&pair.ports) {
            probes.extend((0..REQUESTS_PER_TABLE).map(|_| requests::aimed(table, port, dice)));
        }
        let real = pair.ask_envoy(&probes);
        for (index, (probe, real)) in probes.iter().zip(real).enumerate() {
            *endings.entry(real["details"].to_string()).or_insert(0) += 1;
            let differences = pair::differences(&real, &pair.ask_lab(probe));
            if !differences.is_empty() {
                let config = tables[index / REQUESTS_PER_TABLE].excerpt(&real["route"]);
                disagreements.push(format!("seed {seed}: {probe:?}\n{differences}{config}\n"));
            }
        }
    }
    let (sent, wrong) = (rounds * per_envoy, disagreements.len());
    println!("{sent} requests, {wrong} disagreements. They ended in {endings:?}");
    disagreements.truncate(setting("DIFFERENTIAL_SHOWN", 10));
    assert!(wrong == 0, "\n{}", disagreements.join("\n"));
    for ending in ["via_upstream", "direct_response", "route_not_found"] {
        let count = endings[&format!("\"{ending}\"")];
        assert!(count > sent / 20, "too few requests end in {ending}");
    }
}
