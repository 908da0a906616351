//! Parses only the fields of a record that a reader needs. The others, most of a log, are checked and skipped.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// The fields to keep of an object. Any other value in its place becomes `null`.
#[derive(Clone, Copy)]
pub(crate) struct Fields {
    /// Kept with all that they hold.
    pub whole: &'static [&'static str],
    /// Objects of which only some fields are kept.
    pub partly: &'static [(&'static str, Fields)],
}

impl Fields {
    /// Parses a record, which must be an object with a `type`.
    pub(crate) fn of_record(self, record: &str) -> serde_json::Result<Value> {
        let mut parser = serde_json::Deserializer::from_str(record);
        let record = self.deserialize(&mut parser)?;
        parser.end()?;
        match record["type"] {
            Value::String(_) => Ok(record),
            _ => Err(Error::missing_field("type")),
        }
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for Fields {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! visit_as_null {
    ($($visit:ident($($type:ty)?))*) => {$(
        fn $visit<E>(self $(, _: $type)?) -> Result<Value, E> {
            Ok(Value::Null)
        }
    )*};
}

impl<'de> Visitor<'de> for Fields {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while let Some(Key(name)) = object.next_key()? {
            if self.whole.contains(&&*name) {
                kept.insert(name.into_owned(), object.next_value()?);
            } else if let Some((_, fields)) = self.partly.iter().find(|(it, _)| *it == name) {
                kept.insert(name.into_owned(), object.next_value_seed(*fields)?);
            } else {
                object.next_value::<IgnoredAny>()?;
            }
        }
        Ok(Value::Object(kept))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| Value::Null)
    }

    visit_as_null!(visit_unit() visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));
}
