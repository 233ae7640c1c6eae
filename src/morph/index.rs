//! A read-only map from hashes to short lists, flat so that it loads quickly.

use hashbrown::HashMap;
use serde::{Deserialize, Deserializer, Serialize, de};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Index<T> {
    /// Each key with the length of its list.
    rows: Vec<(u32, u32)>,
    items: Vec<T>,
    #[serde(skip)]
    places: HashMap<u32, (u32, u32)>,
}

impl<T> Index<T> {
    pub(super) fn new() -> Self {
        Self { rows: Vec::new(), items: Vec::new(), places: HashMap::new() }
    }

    pub(super) fn push(&mut self, key: u32, items: impl IntoIterator<Item = T>) {
        let start = self.items.len() as u32;
        self.items.extend(items);
        self.rows.push((key, self.items.len() as u32 - start));
        self.places.insert(key, (start, self.items.len() as u32));
    }

    #[inline]
    pub(super) fn get(&self, key: u32) -> &[T] {
        self.places.get(&key).map_or(&[], |&(start, end)| &self.items[start as usize..end as usize])
    }

    /// The lists, in the order in which they were pushed.
    pub(super) fn lists(&self) -> impl Iterator<Item = &[T]> {
        let mut rest = &self.items[..];
        self.rows.iter().filter_map(move |&(_, length)| rest.split_off(..length as usize))
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Index<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (rows, items): (Vec<(u32, u32)>, Vec<T>) = Deserialize::deserialize(deserializer)?;
        let total: u64 = rows.iter().map(|&(_, length)| u64::from(length)).sum();
        if total != items.len() as u64 || u32::try_from(total).is_err() {
            return Err(de::Error::custom("bad dictionary"));
        }
        let mut end = 0;
        let places = rows.iter().map(|&(key, length)| {
            end += length;
            (key, (end - length, end))
        });
        Ok(Self { places: places.collect(), rows, items })
    }
}
