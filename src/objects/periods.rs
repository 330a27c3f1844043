//! The arithmetic of periods.

use crate::error::{Error, Result, require};
use crate::sys::memory::{collect, push};
use crate::sys::pace::Spend;

/// The longest series that [`least_sum`] spells out.
const LONGEST_SERIES: u64 = 1 << 24;

pub fn greatest_common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b > 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// None if it is too large.
pub fn least_common_multiple(periods: impl IntoIterator<Item = u64>) -> Option<u64> {
    let mut periods = periods.into_iter();
    periods.try_fold(1, |all, one| (all / greatest_common_divisor(all, one)).checked_mul(one))
}

/// The smallest first, and each as often as it divides the `number`.
pub fn prime_factors(mut number: u64) -> impl Iterator<Item = u64> {
    let mut factor = 2;
    core::iter::from_fn(move || {
        while number > 1 && !number.is_multiple_of(factor) {
            factor = if factor > number / factor { number } else { factor + 1 };
        }
        (number > 1).then(|| {
            number /= factor;
            factor
        })
    })
}

/// The true period of something that repeats after `period`.
pub fn reduced(mut period: u64, mut repeats_after: impl FnMut(u64) -> Result<bool>) -> Result<u64> {
    for factor in prime_factors(period) {
        if repeats_after(period / factor)? {
            period /= factor;
        }
    }
    Ok(period)
}

/// The least value that a sum of endlessly repeated `series` ever has.
///
/// The sum's own period may be far too long to go through. But by the Chinese remainder theorem, the
/// time modulo one prime's powers is independent of the time modulo any other's. So the primes are
/// eliminated one by one: the series that depend on a prime are replaced with one that has their
/// least sum for each value of what else they depend on.
pub fn least_sum(mut series: Vec<Vec<i64>>, spend: Spend) -> Result<i64> {
    let length = |one: &Vec<i64>| one.len() as u64;
    while let Some(prime) = series.iter().flat_map(|one| prime_factors(length(one))).max() {
        let taken = collect(series.extract_if(.., |one| length(one).is_multiple_of(prime)))?;
        let whole = least_common_multiple(taken.iter().map(length)).unwrap_or(u64::MAX);
        require(whole <= LONGEST_SERIES, Error::PatternTooLarge)?;
        let rest: u64 = prime_factors(whole).filter(|&factor| factor != prime).product();
        let mut least = collect((0..rest).map(|_| i64::MAX))?;
        for time in 0..whole as usize {
            let sum = taken.iter().map(|one| one[time % one.len()]).sum();
            least[time % rest as usize] = least[time % rest as usize].min(sum);
            spend(8 * taken.len() as u64)?;
        }
        push(&mut series, least)?;
    }
    Ok(series.iter().map(|one| one[0]).sum())
}
