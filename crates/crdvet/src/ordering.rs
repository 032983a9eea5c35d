//! Sorting and grouping. Each use of the standard sort, or of a `BTreeMap`, compiles all of it again, and
//! together they were a quarter of this crate's build time. Here one sort serves every type.

use std::cmp::Ordering;

/// The stable sorts of a slice.
pub(crate) trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// Each key is worked out once.
    fn arrange_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let sources = sorted_positions(self.len(), &|a, b| compare(&self[a], &self[b]));
        permute(sources, &mut |a, b| self.swap(a, b));
    }

    fn arrange_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<_> = self.iter().map(key).collect();
        let sources = sorted_positions(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
        permute(sources, &mut |a, b| self.swap(a, b));
    }
}

pub(crate) fn arranged<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.arrange();
    items
}

/// Each item once, in order.
pub(crate) fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = arranged(items);
    items.dedup();
    items
}

/// The values of each key, in the order of the keys. Those of one key keep their order.
pub(crate) fn by_key<K: Ord, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut pairs = Vec::from_iter(pairs);
    pairs.arrange_by(|a, b| a.0.cmp(&b.0));
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.last_mut() {
            Some((last, values)) if *last == key => values.push(value),
            _ => groups.push((key, vec![value])),
        }
    }
    groups
}

/// How often each key occurs, in the order of the keys.
pub(crate) fn counted<K: Ord>(keys: impl IntoIterator<Item = K>) -> Vec<(K, usize)> {
    let mut counts: Vec<(K, usize)> = Vec::new();
    for key in arranged(keys) {
        match counts.last_mut() {
            Some((last, count)) if *last == key => *count += 1,
            _ => counts.push((key, 1)),
        }
    }
    counts
}

fn sorted_positions(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..count);
    positions.sort_by(|a, b| compare(*a, *b));
    positions
}

/// Brings to each position the item that `sources` names for it, one cycle at a time.
fn permute(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut position = start;
        loop {
            let source = std::mem::replace(&mut sources[position], position);
            if source == start || source == position {
                break;
            }
            swap(position, source);
            position = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn agrees_with_the_standard_library() {
        let mut dice = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let pairs: Vec<_> = (0..length).map(|position| (dice.u8(..12), position)).collect();
            let (mut ours, mut standard) = (pairs.clone(), pairs.clone());
            ours.arrange_by_key(|pair| pair.0);
            standard.sort_by_key(|pair| pair.0);
            assert_eq!(ours, standard);

            let mut groups = BTreeMap::<_, Vec<_>>::new();
            pairs.iter().for_each(|&(key, value)| groups.entry(key).or_default().push(value));
            let keys = || pairs.iter().map(|pair| pair.0);
            assert!(distinct(keys()).iter().eq(groups.keys()));
            assert!(counted(keys()).into_iter().eq(groups.iter().map(|(k, all)| (*k, all.len()))));
            assert_eq!(by_key(pairs), Vec::from_iter(groups));
        }
    }
}
