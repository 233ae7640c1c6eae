//! Names for the variants of an enum that users choose from.

/// Gives an enum `NAMES`, `Display` and `FromStr`.
macro_rules! named_variants {
    ($type:ident, $what:literal, {$($variant:ident $name:literal,)*}) => {
        impl $type {
            /// The names that [`str::parse`] accepts.
            pub const NAMES: &[&str] = &[$($name),*];
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self { $(Self::$variant => $name),* })
            }
        }

        impl std::str::FromStr for $type {
            type Err = crate::Error;

            fn from_str(name: &str) -> crate::Result<Self> {
                match name {
                    $($name => Ok(Self::$variant),)*
                    _ => Err(crate::Error::Invalid(format!(
                        "unknown {} `{name}`; choose from {}", $what, Self::NAMES.join(", ")
                    ))),
                }
            }
        }
    };
}
pub(crate) use named_variants;
