//! Sends copies of a request to other clusters, without waiting for their answers.

use smol_str::format_smolstr;

use super::Stream;
use super::attempts::prepare;
use crate::cluster::Choice;
use crate::message::split_port;
use crate::route::Mirror;
use crate::run::Run;
use crate::stats::Counter;
use crate::{Address, Dispatch, Event, Mirrored, Payload, Purpose, Reply};

const SAMPLE: Purpose = Purpose::named("mirror");
const MIRROR_HOP: Purpose = Purpose::named("mirror hop");

pub(super) fn send_all(mirrors: &[Mirror], stream: &Stream<'_>, run: &mut Run<'_>) {
    for (index, mirror) in (0..).zip(mirrors) {
        // One roll serves all of a route's mirrors.
        let sampled = mirror.fraction.hits(run.call.dice, SAMPLE, 0);
        let endpoint = sampled.then(|| send(mirror, index, stream, run)).flatten();
        run.note(mirror.origin, || Event::Mirror {
            cluster: mirror.cluster.name(&stream.request),
            chance: mirror.fraction.chance(),
            endpoint,
        });
    }
}

fn send(mirror: &Mirror, index: u32, stream: &Stream<'_>, run: &mut Run<'_>) -> Option<Address> {
    let cluster = mirror.cluster.find(&stream.request, run.resources)?;
    // Attempts number their choices from 1, so mirrors take theirs from the other end.
    let choice = Choice {
        request: Some(&stream.request),
        number: u32::MAX - index,
        ..Choice::default()
    };
    let endpoint = cluster.choose(choice, run)?;
    let (mut request, tls) = prepare(&cluster, &endpoint, stream, run);
    if mirror.marks_authority {
        request.authority = match split_port(&request.authority) {
            (host, Some(port)) => format_smolstr!("{host}-shadow:{port}"),
            (host, None) => format_smolstr!("{host}-shadow"),
        };
    }
    let answer = run.upstream.send(Dispatch {
        cluster: &cluster.name,
        endpoint: &endpoint.address,
        tls: tls.as_ref(),
        payload: &Payload::Http(request.clone()),
        now: run.now,
        deadline: None,
        dice: run.call.dice.fork(MIRROR_HOP, index.into()),
        mirror: true,
    });
    if matches!(answer.reply, Reply::Refused | Reply::HandshakeFailed) {
        cluster.stats.count(Counter::ConnectFailures);
    } else {
        cluster.stats.count(Counter::Requests);
        let (cluster, endpoint) = (cluster.name.clone(), endpoint.address.clone());
        run.log.mirrors.push(Mirrored {
            cluster,
            endpoint,
            request,
        });
    }
    Some(endpoint.address.clone())
}
