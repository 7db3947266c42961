//! A browser compiles a function when it is first called, and optimises it once it has run for a
//! while. Made-up work gets that done before the first keystroke or paste.

use super::{Answer, Difference, Query, Selection, Session};
use crate::{Request, Scenario};

/// Enough services for a glance, and as many keystrokes as make the common functions hot.
const LARGE: usize = 60;
const KEYSTROKES: usize = 20;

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

/// Pastes a large mesh and a small one, and types in each. Returns the last answer for each.
pub fn warm_up() -> [Answer; 2] {
    [LARGE, 1].map(|services| {
        let named = |index| SERVICE.replace("NAME", &format!("s{index}"));
        let text: String = (0..services).map(named).collect();
        let mut scenario = Scenario::of_text("mesh.yaml", text);
        scenario.requests.push(Request::get("http://s0/a"));
        let mut session = Session::default();
        let mut answer = show(&mut session, &scenario, Difference::Other);
        for _ in 0..KEYSTROKES {
            let before = scenario.files.clone();
            scenario.files[0].text = before[0].text.replacen("/a", "/aa", 1);
            let difference = Difference::between(&before, &scenario.files);
            answer = show(&mut session, &scenario, difference);
        }
        answer
    })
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
    fn it_takes_the_paths_of_a_sound_mesh_of_either_size() {
        let facts = super::warm_up().map(|answer| {
            let problems = answer.views.unwrap().input.problems.len();
            (answer.is_glance, problems, answer.run.finished.clone())
        });
        let served = || vec![("200".to_owned(), false)];
        assert_eq!(facts, [(true, 0, served()), (false, 0, served())]);
    }
}
