//! A browser compiles a function when it is first called, and optimises it once it has run for a
//! while. Made-up work gets that done before the first keystroke or large paste.

use super::{Answer, Difference, Query, Selection, Session};
use crate::{Request, Scenario};

/// Enough for a glance. More gain nothing.
const SERVICES: usize = 60;

const KEYSTROKES: usize = 40;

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
    - uri: {prefix: \"PATH\"}
    route:
    - destination: {host: NAME, subset: v1}
  - route:
    - destination: {host: NAME}
---
";

/// Types in a small mesh, and then shows a large one, as a paste would.
pub fn warm_up() -> [Answer; 2] {
    let (mut session, mut shown) = (Session::default(), mesh(1, "/a"));
    let mut typed = show(&mut session, &shown, Difference::Other);
    for path in ["/", "/a"].iter().cycle().take(KEYSTROKES) {
        let edited = mesh(1, path);
        let difference = Difference::between(&shown.files, &edited.files);
        (typed, shown) = (show(&mut session, &edited, difference), edited);
    }
    let large = mesh(SERVICES, "/a");
    [
        typed,
        show(&mut Session::default(), &large, Difference::Other),
    ]
}

fn mesh(services: usize, path: &str) -> Scenario {
    let service = SERVICE.replace("PATH", path);
    let named = |index| service.replace("NAME", &format!("s{index}"));
    let mut scenario = Scenario::of_text("mesh.yaml", String::from_iter((0..services).map(named)));
    scenario.requests.push(Request::get("http://s0/a"));
    scenario
}

fn show(session: &mut Session, scenario: &Scenario, difference: Difference) -> Answer {
    session.answer(Query::Show {
        revision: 0,
        scenario: Box::new(scenario.clone()),
        difference,
        fresh: false,
        selection: Selection::default(),
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_takes_the_paths_of_a_sound_small_mesh_and_a_large_one() {
        let answers = super::warm_up();
        assert_eq!(answers.each_ref().map(|it| it.is_glance), [false, true]);
        for answer in answers {
            assert_eq!(answer.views.unwrap().input.problems, []);
            assert_eq!(answer.run.finished, [("200".to_owned(), false)]);
        }
    }
}
