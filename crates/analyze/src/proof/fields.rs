//! The fields of a request that some routes test, each divided into classes.

use engine::trace::Field;
use engine::{Demand, Headers, Matches, Request};
use foldhash::HashMap;
use regex_syntax::hir::Hir;
use smol_str::{SmolStr, format_smolstr};

use super::boxes::{Classes, Shape};
use super::classes::{self, Domain};
use super::{Budget, language};

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"];

pub(super) struct Fields {
    divisions: Vec<Division>,
    /// For each field, the classes that a request can be in.
    all: Vec<Classes>,
    authority: SmolStr,
    /// Whether every class was found. If not, examples still hold, but nothing can be proven.
    pub are_complete: bool,
}

struct Division {
    field: Field,
    languages: Vec<Hir>,
    /// One for each class. `None` is the field's absence.
    examples: Vec<Option<String>>,
    /// For each language, its classes.
    members: Vec<Classes>,
}

/// A condition, by the indexes of its field and of its language in that.
struct Placed<'a> {
    field: usize,
    language: Option<usize>,
    demand: &'a Demand,
}

impl Fields {
    /// Also gives each route of each list as a box.
    pub fn divide(
        lists: &[&Matches],
        domains: &[SmolStr],
        authority: &str,
        budget: &mut Budget,
    ) -> (Fields, Vec<Vec<Shape>>) {
        let mut fields = Fields {
            divisions: Vec::new(),
            all: Vec::new(),
            authority: authority.into(),
            are_complete: true,
        };
        let demands: Vec<_> = lists.iter().map(|list| list.demands()).collect();
        let mut places = HashMap::default();
        let mut placed = Vec::new();
        for demand in demands.iter().flatten().flatten() {
            placed.push(fields.place(demand, &mut places));
        }
        for division in &mut fields.divisions {
            let (all, is_complete) = division.split(domains, authority, budget);
            fields.all.push(all);
            fields.are_complete &= is_complete;
        }
        let mut placed = placed.iter();
        let mut shapes = Vec::new();
        for routes in &demands {
            let mut list = Vec::new();
            for route in routes {
                let mut shape = Shape::default();
                for condition in placed.by_ref().take(route.len()) {
                    shape.narrow(
                        condition.field,
                        fields.divisions[condition.field].passing(condition),
                    );
                }
                list.push(shape);
            }
            shapes.push(list);
        }
        (fields, shapes)
    }

    /// A condition that is no language gets a field of its own, which is free to pass or fail.
    fn place<'a>(
        &mut self,
        demand: &'a Demand,
        places: &mut HashMap<SmolStr, usize>,
    ) -> Placed<'a> {
        let (field, language) = match &demand.field {
            Field::Other(name) if name == "grpc" => (
                Field::Header("content-type".into()),
                Some(language::grpc_content_type()),
            ),
            Field::Header(name) if name == "host" => (
                Field::Header(":authority".into()),
                language::of(&demand.wanted, demand.ignore_case),
            ),
            Field::Header(name) if name == ":path" => (demand.field.clone(), None),
            Field::Path | Field::Header(_) | Field::Query(_) => (
                demand.field.clone(),
                language::of(&demand.wanted, demand.ignore_case),
            ),
            other => (other.clone(), None),
        };
        let key = match (&field, &language) {
            (Field::Path, Some(_)) => SmolStr::new_static("/"),
            (Field::Header(name), Some(_)) => format_smolstr!("h{name}"),
            (Field::Query(name), Some(_)) => format_smolstr!("q{name}"),
            _ => format_smolstr!("?{demand:?}"),
        };
        let index = *places.entry(key.clone()).or_insert(self.divisions.len());
        if index == self.divisions.len() {
            let field = if language.is_some() {
                field
            } else {
                Field::Other(key)
            };
            self.divisions.push(Division {
                field,
                languages: Vec::new(),
                examples: Vec::new(),
                members: Vec::new(),
            });
        }
        let known = &mut self.divisions[index].languages;
        let language = language.map(|language| {
            known
                .iter()
                .position(|other| *other == language)
                .unwrap_or_else(|| {
                    known.push(language);
                    known.len() - 1
                })
        });
        Placed {
            field: index,
            language,
            demand,
        }
    }

    pub fn all(&self) -> &[Classes] {
        &self.all
    }

    /// The example of a class of each field.
    pub fn request(&self, classes: &[usize]) -> Request {
        let mut request = Request::new("GET", &self.authority, "/", Headers::default());
        let mut query = String::new();
        for (division, class) in self.divisions.iter().zip(classes) {
            let Some(value) = division.examples[*class].as_deref() else {
                continue;
            };
            match &division.field {
                Field::Path => request.path = value.into(),
                Field::Query(name) => {
                    query += &format!("{}{name}={value}", if query.is_empty() { '?' } else { '&' })
                }
                Field::Header(name) => match name.as_str() {
                    ":method" => request.method = value.into(),
                    ":authority" => request.authority = value.into(),
                    ":scheme" => request.scheme = value.into(),
                    _ => request.headers.append(name.clone(), value),
                },
                _ => {}
            }
        }
        request.path = format_smolstr!("{}{query}", request.path);
        request
    }
}

impl Division {
    /// Returns the classes that a request can be in, and whether all were found.
    fn split(
        &mut self,
        domains: &[SmolStr],
        authority: &str,
        budget: &mut Budget,
    ) -> (Classes, bool) {
        let authorities = [authority];
        let name = if let Field::Header(name) = &self.field {
            name.as_str()
        } else {
            ""
        };
        let (start, barred, usual): (_, &[u8], &[&str]) = match (&self.field, name) {
            (Field::Path, _) => ("/", b" ?#", &[]),
            (Field::Query(_), _) => ("", b" &#", &["1"]),
            (_, ":method") => ("", b" ", &METHODS),
            (_, ":scheme") => ("", b" ", &["http", "https"]),
            (_, ":authority") => ("", b" ", &authorities),
            (Field::Header(_), _) => ("", b"", &["a"]),
            _ => {
                self.examples = vec![None; 2];
                return (Classes::all(2), true);
            }
        };
        let own = self.languages.len();
        self.languages
            .extend((name == ":authority").then(|| language::of_domains(domains)));
        let mut found = Vec::new();
        let is_complete = classes::split(
            &self.languages,
            &Domain {
                start,
                barred,
                usual,
            },
            &mut found,
            budget,
        )
        .is_some();
        if self.field != Field::Path && !name.starts_with(':') {
            self.examples.push(None);
        }
        let count = self.examples.len() + found.len();
        self.members = vec![Classes::none(count); self.languages.len()];
        for class in found {
            for language in class.languages {
                self.members[language as usize].flip(self.examples.len());
            }
            self.examples.push(Some(class.example));
        }
        (
            self.members
                .get(own)
                .cloned()
                .unwrap_or_else(|| Classes::all(count)),
            is_complete,
        )
    }

    fn passing(
        &self,
        Placed {
            language, demand, ..
        }: &Placed,
    ) -> Classes {
        let count = self.examples.len();
        let Some(language) = language else {
            let mut passes = Classes::none(count);
            passes.flip(1);
            return passes;
        };
        let mut passing = self.members[*language].clone();
        let can_be_missing = self.examples.first() == Some(&None);
        if demand.inverted {
            passing = Classes::all(count);
            passing.remove(&self.members[*language]);
        }
        if can_be_missing && demand.inverted != demand.passes_if_missing {
            passing.flip(0);
        }
        passing
    }
}
