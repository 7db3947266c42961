//! Declares a type and its table together, so that they cannot drift apart.

/// Declares structs. A field's doc comment is its help text, and a field is required unless it is
/// an `Option`, `Vec` or `Map`. After its YAML name come any of `Field`'s modifiers, in brackets.
macro_rules! messages {
    (@open open) => { true };
    (@open strict) => { false };
    ($(
        $(#[$meta:meta])*
        $openness:ident struct $name:ident {$(
            $(#[doc = $help:literal])+
            $field:ident: $type:ty = $key:literal $([$($modifier:ident $(($argument:expr))?),+])?,
        )*}
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            pub span: source::Span,
            $($(#[doc = $help])+ pub $field: $type,)*
        }

        impl $crate::schema::decode::Decode for $name {
            const TYPE: $crate::schema::Type = {
                static TABLE: $crate::schema::Message = $crate::schema::Message {
                    open: messages!(@open $openness),
                    fields: &[$(
                        $crate::schema::Field::new::<$type>($key, concat!($($help),+))
                            $($(.$modifier($($argument)?))+)?
                            .finish(),
                    )*],
                };
                $crate::schema::Type::Message(&TABLE)
            };

            fn decode(value: &source::Value, span: source::Span) -> Self {
                $name { span, $($field: $crate::schema::decode::field(value, $key, span),)* }
            }
        }
    )*};
}

/// Declares enums whose values are written by name.
macro_rules! enums {
    ($(
        $(#[$meta:meta])*
        enum $name:ident { $($variant:ident = $text:literal,)+ }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant,)+ }

        impl $crate::schema::decode::Leaf for $name {
            const TYPE: $crate::schema::Type = $crate::schema::Type::Enum(&[$($text),+]);

            fn read(value: &source::Value) -> Self {
                let names = &[$($text),+];
                [$(Self::$variant),+][$crate::schema::decode::variant(value, names)]
            }
        }
    )*};
}
