//! A browser compiles a function when it is first called, and optimises it once it has run for a
//! while. Made-up work gets that done before the first large paste.

use super::{Answer, Difference, Query, Selection, Session};
use crate::{Request, Scenario};

/// Enough for a glance. More gain nothing.
const SERVICES: usize = 60;

const SERVICE: &str = "\
apiVersion: v1
kind: Service
metadata:
  name: NAME
spec:
  selector:
    app: NAME
  ports:
  - {name: http, port: 80}
---
apiVersion: v1
kind: Pod
metadata:
  name: NAME
  labels: {app: NAME, version: v1, security.istio.io/tlsMode: istio}
spec:
  containers:
  - name: app
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata:
  name: NAME
spec:
  host: NAME
  subsets:
  - {name: v1, labels: {version: v1}}
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: NAME
spec:
  hosts: [NAME]
  http:
  - match:
    - uri: {prefix: \"/a\"}
    route:
    - destination: {host: NAME, subset: v1}
  - route:
    - destination: {host: NAME}
---
";

/// Shows a large mesh, as a paste would.
pub fn warm_up() -> Answer {
    let named = |index| SERVICE.replace("NAME", &format!("s{index}"));
    let text: String = (0..SERVICES).map(named).collect();
    let mut scenario = Scenario::of_text("mesh.yaml", text);
    scenario.requests.push(Request::get("http://s0/a"));
    Session::default().answer(Query::Show {
        revision: 0,
        scenario: Box::new(scenario),
        difference: Difference::Other,
        fresh: false,
        selection: Selection::default(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_takes_the_path_of_a_sound_large_mesh() {
        let answer = super::warm_up();
        assert!(answer.is_glance && answer.views.unwrap().input.problems.is_empty());
        assert_eq!(answer.run.finished, [("200".to_owned(), false)]);
    }
}
