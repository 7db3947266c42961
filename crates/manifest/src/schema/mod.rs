//! One description of every field, which drives decoding, schema errors and notices.
//!
//! A document is first checked against the tables; decoding it then cannot fail.

#[macro_use]
mod macros;
pub(crate) mod check;
pub(crate) mod decode;
#[cfg(test)]
mod export;
#[cfg(test)]
mod manual;
pub mod notation;
mod scalar;

/// What may be written for a field.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    Bool,
    Integer {
        min: i64,
        max: i64,
    },
    Number,
    Text,
    /// Base64 text.
    Bytes,
    /// Go's notation, such as `1m30s`.
    Duration,
    /// A port's number or name.
    Port,
    Enum(&'static [&'static str]),
    List(&'static Type),
    Map(&'static Type),
    Message(&'static Message),
    /// Not looked into.
    Any,
}

#[derive(Debug)]
pub struct Message {
    /// Whether fields outside the table are ignored rather than refused.
    pub open: bool,
    pub fields: &'static [Field],
}

impl Message {
    pub fn field(&self, name: &str) -> Option<&Field> {
        // The page's build would make a call to compare the lengths.
        (self.fields.iter()).find(|field| field.name.len() == name.len() && field.name == name)
    }
}

/// What xdslab does with a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Modelled,
    /// Known not to change an outcome.
    Inert,
    /// Gets a notice on its line.
    Unmodelled,
}

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    /// Outside tests, only a required field has it: see `Field::finish`.
    help: &'static str,
    pub value: Type,
    pub required: bool,
    /// At most one field of a message may be set from each such group.
    pub group: Option<&'static str>,
    pub status: Status,
}

impl Field {
    pub(crate) const fn new<T: decode::Decode>(name: &'static str, help: &'static str) -> Self {
        Field {
            name,
            help: help.trim_ascii(),
            value: T::TYPE,
            required: T::REQUIRED,
            group: None,
            status: Status::Modelled,
        }
    }

    /// For a list that may not be left out.
    pub(crate) const fn required(mut self) -> Self {
        self.required = true;
        self
    }

    pub(crate) const fn one_of(mut self, group: &'static str) -> Self {
        self.group = Some(group);
        self
    }

    pub(crate) const fn inert(mut self) -> Self {
        self.status = Status::Inert;
        self
    }

    pub(crate) const fn unmodelled(mut self) -> Self {
        self.status = Status::Unmodelled;
        self
    }

    /// Keeps out of the binary the help that no message quotes. The editor reads it from
    /// `static/schema.json`.
    pub(crate) const fn finish(mut self) -> Self {
        if !self.required && !cfg!(test) {
            self.help = "";
        }
        self
    }
}
