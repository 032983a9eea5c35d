//! The exact decimal numbers behind quantities.
//!
//! Upstream: apimachinery's `api/resource/amount.go`.

use std::cmp::Ordering;

/// `digits` times ten to the `exponent`, exactly. As in Go, `1.0` is held as 10 and -1, unlike `1`.
#[derive(Clone, Debug)]
pub(super) struct Decimal {
    is_negative: bool,
    /// The lowest first, and the highest is not zero.
    digits: Vec<u8>,
    pub exponent: i64,
}

/// Our limit on the digits that a sum may need; `1e1000000000` is a valid quantity.
const MAX_DIGITS: i64 = 10_000;

impl Decimal {
    /// From ASCII digits.
    pub fn new(is_negative: bool, digits: &str, exponent: i64) -> Self {
        let digits =
            digits.trim_start_matches('0').bytes().rev().map(|digit| digit - b'0').collect();
        Self { is_negative, digits, exponent }
    }

    pub fn from_integer(number: i64) -> Self {
        Self::new(number < 0, &number.unsigned_abs().to_string(), 0)
    }

    pub fn sign(&self) -> i64 {
        if self.digits.is_empty() { 0 } else { 1 - 2 * i64::from(self.is_negative) }
    }

    pub fn negated(&self) -> Self {
        Self { is_negative: !self.is_negative, ..self.clone() }
    }

    /// The digits alone, with their sign, followed by this many zeros.
    pub fn unscaled<T: std::str::FromStr>(&self, zeros: i64) -> Option<T> {
        let sign = if self.sign() < 0 { "-0" } else { "0" };
        let digits: String =
            self.digits.iter().rev().map(|digit| char::from(b'0' + digit)).collect();
        // 400 zeros already overflow every type that `T` can be.
        let zeros = "0".repeat(zeros.clamp(0, 400) as usize);
        format!("{sign}{digits}{zeros}").parse().ok()
    }

    pub fn multiply(&mut self, factor: u64) {
        let mut carry = 0u128;
        for digit in &mut self.digits {
            carry += u128::from(*digit) * u128::from(factor);
            (*digit, carry) = ((carry % 10) as u8, carry / 10);
        }
        while carry > 0 {
            self.digits.push((carry % 10) as u8);
            carry /= 10;
        }
    }

    /// Away from zero, to no digit below this exponent.
    pub fn rounded_up(mut self, exponent: i64) -> Option<Self> {
        if self.exponent >= exponent {
            return Some(self);
        }
        let dropped = (exponent - self.exponent).min(self.digits.len() as i64) as usize;
        let is_exact = self.digits.drain(..dropped).all(|digit| digit == 0);
        self.exponent = exponent;
        if is_exact { Some(self) } else { self.plus(&Self::new(self.is_negative, "1", exponent)) }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        match self.sign().cmp(&other.sign()) {
            Ordering::Equal if self.sign() > 0 => self.compare_size(other),
            Ordering::Equal if self.sign() < 0 => other.compare_size(self),
            by_sign => by_sign,
        }
    }

    pub fn compare_size(&self, other: &Self) -> Ordering {
        let height = |number: &Self| (number.sign() != 0).then(|| number.top());
        height(self).cmp(&height(other)).then_with(|| {
            let count = self.digits.len().max(other.digits.len()) as i64;
            let from_top = |number: &Self, place| number.digit(number.top() - place);
            (1..=count)
                .map(|place| from_top(self, place))
                .cmp((1..=count).map(|place| from_top(other, place)))
        })
    }

    /// With the lower of the two exponents. `None` if that takes too many digits.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        let exponent = self.exponent.min(other.exponent);
        let top = self.top().max(other.top());
        if top - exponent > MAX_DIGITS {
            return None;
        }
        let (larger, smaller) =
            if self.compare_size(other).is_lt() { (other, self) } else { (self, other) };
        let direction = if self.is_negative == other.is_negative { 1 } else { -1 };
        let mut carry = 0;
        let mut digits: Vec<_> = (exponent..=top)
            .map(|power| {
                let sum = larger.digit(power) + direction * smaller.digit(power) + carry;
                carry = sum.div_euclid(10);
                sum.rem_euclid(10) as u8
            })
            .collect();
        while digits.last() == Some(&0) {
            digits.pop();
        }
        Some(Self { is_negative: larger.is_negative, digits, exponent })
    }

    /// The power of ten just above the highest digit.
    fn top(&self) -> i64 {
        self.exponent + self.digits.len() as i64
    }

    fn digit(&self, power: i64) -> i8 {
        let index = usize::try_from(power - self.exponent).ok();
        index.and_then(|index| self.digits.get(index)).map_or(0, |&digit| digit as i8)
    }
}
