//! JSON Lines: one object on each line.

use std::collections::BTreeSet;
use std::fmt;
use std::io::BufRead;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::block::{BlockReader, TextBlock};
use super::records::{Records, find, require};
use crate::corpus::files::{Arriving, not_utf8, read_within};
use crate::corpus::limits::MAX_RECORD_BYTES;
use crate::corpus::limits::too_long;
use crate::error::{Error, Result};
use crate::progress::Observer;

pub(super) struct JsonLines<'a, R> {
    input: Arriving<R>,
    records: Records<'a>,
    observer: &'a dyn Observer,
    bytes: Vec<u8>,
    /// How many lines, and in `offset` how many bytes, have been read.
    line: usize,
    offset: u64,
    /// Whether the rest of a line that was too long has still to be passed over.
    is_inside_line: bool,
    has_ended: bool,
    /// The fields to carry along that no record has had so far.
    unseen: BTreeSet<&'a str>,
}

/// The members of an object in their order, with repeated names. Values stay as they were written, so that a
/// long number keeps all its digits.
#[derive(Default)]
struct Members<'a> {
    names: Vec<String>,
    values: Vec<&'a RawValue>,
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("one object on each line")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry()? {
            self.names.push(name);
            self.values.push(value);
        }
        Ok(self)
    }
}

impl Members<'_> {
    /// The content of a string, nothing for `null` or a missing member, and the JSON of any other value.
    fn text(&self, index: Option<usize>) -> Result<String, String> {
        let Some(index) = index else { return Ok(String::new()) };
        match self.values[index].get() {
            "null" => Ok(String::new()),
            json if json.starts_with('"') => serde_json::from_str(json).map_err(|_| {
                format!("the field `{}` has half of a surrogate pair", self.names[index])
            }),
            json => Ok(json.to_owned()),
        }
    }
}

/// The message of `error`, without its line, which is always 1.
fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    format!("invalid JSON at column {}: {message:.200}", error.column())
}

impl<'a, R: BufRead> JsonLines<'a, R> {
    pub(super) fn new(input: R, records: Records<'a>, observer: &'a dyn Observer) -> Self {
        Self {
            input: Arriving::new(input),
            unseen: records.fields.keep.iter().map(String::as_str).collect(),
            records,
            observer,
            bytes: Vec::new(),
            line: 0,
            offset: 0,
            is_inside_line: false,
            has_ended: false,
        }
    }

    /// Reads the next line into `bytes`, or as much of it as the limit allows.
    fn read_line(&mut self) -> std::io::Result<()> {
        if std::mem::take(&mut self.is_inside_line) {
            self.offset += self.input.skip_until(b'\n')? as u64;
        }
        self.bytes.clear();
        self.is_inside_line =
            !read_within(&mut self.input, b'\n', MAX_RECORD_BYTES, &mut self.bytes)?;
        self.offset += self.bytes.len() as u64;
        self.line += 1;
        Ok(())
    }

    /// The block of the line in `bytes`, unless that is blank.
    fn record(&mut self) -> Result<Option<TextBlock>> {
        let (line, records) = (self.line, &self.records);
        let fault = |message| records.error(line, message);
        if self.is_inside_line {
            return Err(fault(too_long("the line", MAX_RECORD_BYTES)));
        }
        let json = str::from_utf8(&self.bytes).map_err(|error| {
            let after = self.bytes.len() - error.valid_up_to();
            not_utf8(records.name(), line, self.offset - after as u64)
        })?;
        let json = json.trim_start_matches('\u{feff}').trim_end();
        if json.is_empty() {
            return Ok(None);
        }
        if line == 1 && (json.starts_with('[') || json == "{") {
            let message = "this is one value of JSON, and JSON Lines has an object on each line; `jq -c '.[]'` converts an array";
            return Err(fault(message.to_owned()));
        }
        let members: Members = serde_json::from_str(json).map_err(|it| fault(describe(&it)))?;
        let (fields, names) = (records.fields, &members.names);
        let text = require(names, fields.text()).map_err(fault)?;
        if !members.values[text].get().starts_with('"') {
            return Err(fault(format!("the field `{}` is not a string", fields.text())));
        }
        let id = match &fields.id {
            Some(id) => require(names, id).map(Some),
            None => find(names, fields.id()),
        };
        let id = id.and_then(|id| members.text(id)).map_err(fault)?;
        let mut kept = Vec::new();
        for name in &fields.keep {
            let index = find(names, name).map_err(fault)?;
            if index.is_some() {
                self.unseen.remove(name.as_str());
            }
            kept.push(members.text(index).map_err(fault)?);
        }
        let text = members.text(Some(text)).map_err(fault)?;
        records.block(line, text, &id, kept.iter()).map(Some)
    }
}

impl<R: BufRead> Iterator for JsonLines<'_, R> {
    type Item = Result<TextBlock>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_ended {
            let read = self.read_line();
            self.has_ended = read.is_err() || self.bytes.is_empty();
            let read = read.map_err(|cause| Error::io(self.records.name(), cause));
            if let Some(block) = read.and_then(|()| self.record()).transpose() {
                return Some(block);
            }
        }
        for field in std::mem::take(&mut self.unseen) {
            let name = self.records.name();
            self.observer.warn(format!("{name}: no record has the field `{field}`"));
        }
        None
    }
}

impl<R: BufRead + Send> BlockReader for JsonLines<'_, R> {
    fn would_wait(&mut self) -> bool {
        let arrived = self.input.arrived();
        let start = arrived.iter().position(|&byte| byte == b'{').unwrap_or(arrived.len());
        self.is_inside_line || memchr::memchr(b'\n', &arrived[start..]).is_none()
    }
}
