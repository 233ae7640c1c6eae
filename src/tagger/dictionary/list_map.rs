//! A map from hashes to short lists. All lists share one vector, so that a model loads quickly.

use hashbrown::HashMap;

use crate::error::Result;
use crate::stored;
use crate::stored::require;

#[derive(Clone, Debug)]
pub(crate) struct ListMap<T> {
    /// Each key with the length of its list.
    rows: Vec<(u32, u32)>,
    items: Vec<T>,
    ranges: HashMap<u32, (u32, u32)>,
}

impl<T> ListMap<T> {
    pub(crate) fn new() -> Self {
        Self { rows: Vec::new(), items: Vec::new(), ranges: HashMap::new() }
    }

    pub(crate) fn push(&mut self, key: u32, items: impl IntoIterator<Item = T>) {
        let start = self.items.len() as u32;
        self.items.extend(items);
        self.rows.push((key, self.items.len() as u32 - start));
        self.ranges.insert(key, (start, self.items.len() as u32));
    }

    #[inline]
    pub(crate) fn get(&self, key: u32) -> &[T] {
        self.ranges.get(&key).map_or(&[], |&(start, end)| &self.items[start as usize..end as usize])
    }

    /// The lists, in the order in which they were pushed.
    pub(crate) fn lists(&self) -> impl Iterator<Item = &[T]> {
        let mut rest = &self.items[..];
        self.rows.iter().filter_map(move |&(_, length)| rest.split_off(..length as usize))
    }

    /// The stored form, with each item converted by `convert`.
    pub(crate) fn store<S>(&self, convert: impl Fn(&T) -> S) -> stored::Index<S> {
        stored::Index { rows: self.rows.clone(), items: self.items.iter().map(convert).collect() }
    }

    pub(crate) fn restore<S>(stored: stored::Index<S>, convert: impl Fn(S) -> T) -> Result<Self> {
        let stored::Index { rows, items } = stored;
        let total: u64 = rows.iter().map(|&(_, length)| u64::from(length)).sum();
        let is_valid = total == items.len() as u64 && u32::try_from(total).is_ok();
        require(is_valid, "the dictionary is invalid")?;
        let mut end = 0;
        let ranges = rows.iter().map(|&(key, length)| {
            end += length;
            (key, (end - length, end))
        });
        Ok(Self { ranges: ranges.collect(), rows, items: items.into_iter().map(convert).collect() })
    }
}
