//! `--suppress CODE=RESOURCE`.

use std::str::FromStr;

use xdslab::Problem;

#[derive(Clone)]
pub struct Suppression {
    code: String,
    resource: String,
}

impl FromStr for Suppression {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text
            .split_once('=')
            .map(|(code, rest)| (code.trim(), rest.trim()))
        {
            Some((code, resource)) if !code.is_empty() && !resource.is_empty() => Ok(Suppression {
                code: code.into(),
                resource: resource.into(),
            }),
            _ => Err(
                "write CODE=RESOURCE, as in 'IST0112=VirtualService default/reviews' or 'IST0118=*'",
            ),
        }
    }
}

impl Suppression {
    /// A resource is named `KIND NAMESPACE/NAME`, or the older way, `KIND NAME.NAMESPACE`.
    pub fn hides(&self, problem: &Problem) -> bool {
        let name = problem.resource.as_deref().unwrap_or_default();
        let older = name.split_once(' ').and_then(|(kind, rest)| {
            let (namespace, name) = rest.split_once('/')?;
            Some(format!("{kind} {name}.{namespace}"))
        });
        fits(&self.code, problem.code)
            && (fits(&self.resource, name) || older.is_some_and(|name| fits(&self.resource, &name)))
    }
}

/// `*` stands for any text.
fn fits(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = text.strip_prefix(parts.next().unwrap_or_default()) else {
        return false;
    };
    let Some(end) = parts.next_back() else {
        return rest.is_empty();
    };
    let rest = parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1));
    rest.is_some_and(|rest| rest.ends_with(end))
}

#[cfg(test)]
mod tests {
    use xdslab::{Lab, Scenario};

    use super::Suppression;

    #[test]
    fn both_forms_of_a_name_match_with_wildcards() {
        let text =
            "{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {ports: [{port: 80}]}}";
        let mut lab = Lab::new();
        lab.load(&Scenario::of_text("mesh.yaml", text));
        for (written, hides) in [
            ("IST0118=Service default/shop", true),
            ("IST0118=Service shop.default", true),
            ("IST0118=Service *.default", true),
            ("IST01*=*e*/s*p", true),
            ("IST0118=Service default/sho", false),
            ("IST0118=*shop*shop", false),
            ("IST0101=*", false),
        ] {
            let suppression: Suppression = written.parse().unwrap();
            assert_eq!(suppression.hides(&lab.problems()[0]), hides, "{written}");
        }
        assert!("IST0118".parse::<Suppression>().is_err());
    }
}
