//! Bounds the work of a search. Counting values, and not time, keeps its result the same on every run.

use std::cell::Cell;

use serde_json::Value;

/// What is left for one search. Judging an object takes time in proportion to its size, so a search
/// among small objects gets many tries, and one among large objects few.
pub struct SearchBudget(Cell<usize>);

const VALUES_PER_SEARCH: usize = 40_000;
/// Matching this many bytes against a pattern costs about as much as judging one value.
const BYTES_PER_VALUE: usize = 64;

impl Default for SearchBudget {
    fn default() -> Self {
        Self(Cell::new(VALUES_PER_SEARCH))
    }
}

impl SearchBudget {
    pub fn of(values: usize) -> Self {
        Self(Cell::new(values))
    }

    /// Charges for a value. Returns `false` if the budget was already used up.
    pub fn spend(&self, value: &Value) -> bool {
        self.0.replace(self.0.get().saturating_sub(size(value))) > 0
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}

/// How many values a value counts as.
pub fn size(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(members) => members.values().map(size).sum(),
        Value::String(text) => text.len() / BYTES_PER_VALUE,
        _ => 0,
    }
}
