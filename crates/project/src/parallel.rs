//! Parallel loops over rayon, for work of very uneven size.

use std::sync::Mutex;

use rayon::prelude::*;

use crate::locked;

pub trait InParallel: IntoIterator<Item: Send> + Sized {
    /// As `map`, with the results in the same order. All the work is done when it returns.
    fn map_in_parallel<T: Send>(
        self,
        work: impl Fn(Self::Item) -> T + Sync,
    ) -> std::vec::IntoIter<T> {
        // Each use of rayon's iterators is compiled anew, so they are used once, on indices.
        let slots: Vec<_> = self.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
        for_each_index(slots.len(), &|index| {
            let mut slot = locked(&slots[index]);
            slot.1 = slot.0.take().map(&work);
        });
        let results = slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1);
        results.collect::<Vec<_>>().into_iter()
    }
}

impl<I: IntoIterator<Item: Send>> InParallel for I {}

/// Files differ a thousandfold in size, so no thread takes a long run of them.
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    if count == 1 {
        return work(0);
    }
    (0..count).into_par_iter().with_max_len((count / 256).clamp(1, 32)).for_each(work);
}

/// Frees a value on whichever thread is idle. What is kept of a catalog is millions of small parts.
pub fn drop_in_background(value: impl Send + 'static) {
    rayon::spawn(move || drop(value));
}
