//! Numbers for things that values refer to, so that a value is small and cheap to compare.

use std::borrow::Borrow;
use std::hash::Hash;
use std::ops::Index;

use foldhash::HashMap;

/// Keeps each item once. An item's number is its position.
pub(crate) struct Table<T> {
    items: Vec<T>,
    numbers: HashMap<T, u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Table<T> {
    pub fn add<Q>(&mut self, item: &Q) -> u32
    where
        Q: ToOwned<Owned = T> + Eq + Hash + ?Sized,
        T: Borrow<Q>,
    {
        if let Some(&number) = self.numbers.get(item) {
            return number;
        }
        let number = self.items.len() as u32;
        self.items.push(item.to_owned());
        self.numbers.insert(item.to_owned(), number);
        number
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.items.iter()
    }
}

impl<T> Index<u32> for Table<T> {
    type Output = T;

    fn index(&self, number: u32) -> &T {
        &self.items[number as usize]
    }
}

/// Declares the types of such numbers.
macro_rules! numbers {
    ($($name:ident),+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub u32);
    )+};
}

numbers!(
    FileNumber,
    FunctionId,
    PackageId,
    ResourceId,
    RunId,
    SettingId,
    TextId,
    TypeId,
    VariablesId
);
