//! Tests of eight bytes at once.
//!
//! Each gives a mask that is 0 if no byte passes. Otherwise its lowest bit lies in the first byte that does;
//! later bytes may be marked wrongly.

#[derive(Clone, Copy)]
pub(crate) struct Word(u64);

const ONES: u64 = u64::from_le_bytes([1; 8]);

#[inline]
fn repeated(byte: u8) -> u64 {
    ONES * u64::from(byte)
}

impl Word {
    #[inline]
    pub fn new(bytes: &[u8; 8]) -> Self {
        Self(u64::from_le_bytes(*bytes))
    }

    /// A byte below the bound borrows, and so gains a top bit. The bound is at most 0x80.
    #[inline]
    pub fn below(self, bound: u8) -> u64 {
        self.0.wrapping_sub(repeated(bound)) & !self.0 & repeated(0x80)
    }

    #[inline]
    pub fn equal(self, byte: u8) -> u64 {
        Self(self.0 ^ repeated(byte)).below(1)
    }

    /// One test for two bytes that differ in a single bit.
    #[inline]
    pub fn equal_to_either(self, first: u8, second: u8) -> u64 {
        Self(self.0 | repeated(first ^ second)).equal(first | second)
    }
}
