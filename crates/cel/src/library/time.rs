//! Timestamps and durations.
//!
//! Upstream: cel-go's `common/types/timestamp.go`, `common/types/duration.go`.

use Type::{Duration, Int, Timestamp};
use crdvet_golang::strconv;
use crdvet_golang::time::Time;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::{Implementation, Registry};
use crate::environment::CelGo;
use crate::value::fail;
use crate::{EvalError, EvalResult, Type, Value};

pub(super) const SECOND: i64 = 1_000_000_000;

/// The calendar, weekdays included, repeats after this many seconds: 400 years.
const ERA: i64 = 146_097 * 86_400;

pub(super) fn declare(registry: &mut Registry) {
    let parts: [(&str, Implementation); 10] = [
        ("getFullYear", |args| {
            local(args).map(|(time, eras)| (i64::from(time.year()) + 400 * eras).into())
        }),
        ("getMonth", |args| part(args, |time| i16::from(time.month()) - 1)),
        ("getDayOfYear", |args| part(args, |time| time.day_of_year() - 1)),
        ("getDayOfMonth", |args| part(args, |time| i16::from(time.day()) - 1)),
        ("getDate", |args| part(args, |time| time.day().into())),
        ("getDayOfWeek", |args| part(args, |time| time.weekday().to_sunday_zero_offset().into())),
        ("getHours", |args| part(args, |time| time.hour().into())),
        ("getMinutes", |args| part(args, |time| time.minute().into())),
        ("getSeconds", |args| part(args, |time| time.second().into())),
        ("getMilliseconds", |args| part(args, |time| time.millisecond())),
    ];
    for (name, run) in parts {
        registry.method(name, &[Timestamp], Int, run);
        registry.method(name, &[Timestamp, Type::String], Int, run).only_in(CelGo::Until0_26);
        registry
            .method(name, &[Timestamp, Type::String], Int, run)
            .only_in(CelGo::From0_29)
            .precondition = Some(has_proper_minutes);
    }
    registry.method("getHours", &[Duration], Int, |args| total(args, 3600 * SECOND));
    registry.method("getMinutes", &[Duration], Int, |args| total(args, 60 * SECOND));
    registry.method("getSeconds", &[Duration], Int, |args| total(args, SECOND));
    registry.method("getMilliseconds", &[Duration], Int, |args| total(args, SECOND / 1000));
}

pub(super) fn nanos(time: Time) -> i128 {
    i128::from(time.unix_seconds) * i128::from(SECOND) + i128::from(time.nanos)
}

pub(super) fn shifted<'a>(time: Time, by_nanos: i64) -> EvalResult<'a> {
    let (sum, second) = (nanos(time) + i128::from(by_nanos), i128::from(SECOND));
    in_range(Time {
        unix_seconds: sum.div_euclid(second) as i64,
        nanos: sum.rem_euclid(second) as u32,
        ..time
    })
}

/// The first second of the year 1.
pub(super) const EARLIEST: i64 = -62_135_596_800;

pub(super) fn in_range<'a>(time: Time) -> EvalResult<'a> {
    const LATEST: i64 = 253_402_300_799;
    if (EARLIEST..=LATEST).contains(&time.unix_seconds) {
        Ok(Value::Timestamp(time))
    } else {
        fail!("timestamp overflow")
    }
}

fn total<'a>(args: &[Value<'a>], unit: i64) -> EvalResult<'a> {
    let Value::Duration(nanos) = args[0] else { return Err(EvalError::no_overload()) };
    Ok((nanos / unit).into())
}

fn part<'a>(args: &[Value<'a>], read: fn(DateTime) -> i16) -> EvalResult<'a> {
    Ok(i64::from(read(local(args)?.0)).into())
}

/// The clock in the zone, moved by whole eras to where jiff can hold it, and the number of those eras.
fn local(args: &[Value<'_>]) -> Result<(DateTime, i64), EvalError> {
    let Value::Timestamp(time) = args[0] else { return Err(EvalError::no_overload()) };
    let offset = args.get(1).map_or(Ok(0), |zone| offset(zone.text()?, time))?;
    // A message literal is not held to the range of timestamps.
    let seconds = time.unix_seconds.wrapping_add(offset);
    let moved = jiff::Timestamp::new(seconds.rem_euclid(ERA), time.nanos as i32)
        .map_err(|e| e.to_string())?;
    Ok((TimeZone::UTC.to_datetime(moved), seconds.div_euclid(ERA)))
}

fn has_proper_minutes(args: &[Value<'_>]) -> Result<(), EvalError> {
    let zone = &**args[1].text()?;
    match zone.split_once(':').and_then(|(_, minutes)| minutes.parse::<i64>().ok()) {
        None | Some(0..60) => Ok(()),
        Some(_) => fail!("timezone offset minutes out of range [0, 59]: {zone}"),
    }
}

/// In seconds east of UTC.
fn offset(zone: &str, at: Time) -> Result<i64, EvalError> {
    if let Some((hours, minutes)) = zone.split_once(':') {
        let number = |text| {
            strconv::parse_int(text).map_err(|e| e.to_string().replacen("ParseInt", "Atoi", 1))
        };
        let (hours, minutes) = (number(hours)?, number(minutes)?);
        let minutes = if zone.starts_with('-') { minutes.wrapping_neg() } else { minutes };
        return Ok(hours.wrapping_mul(60).wrapping_add(minutes).wrapping_mul(60 * SECOND) / SECOND);
    }
    // A control plane's own zone is UTC.
    if matches!(zone, "" | "UTC" | "Local") {
        return Ok(0);
    }
    if zone.contains("..") || zone.starts_with(['/', '\\']) {
        return fail!("time: invalid location name");
    }
    // jiff ignores case, and the files that Go reads do not.
    match TimeZone::get(zone) {
        Ok(found) if found.iana_name() == Some(zone) => {
            let instant =
                jiff::Timestamp::from_second(at.unix_seconds).unwrap_or(jiff::Timestamp::MAX);
            Ok(found.to_offset(instant).seconds().into())
        }
        _ => fail!("unknown time zone {zone}"),
    }
}

#[cfg(test)]
mod tests {
    use crate::Environment;

    #[test]
    fn a_zone_cannot_overflow_the_last_timestamp() {
        let text = "google.protobuf.Timestamp{seconds: 9223372036854775807}.getHours('+01:00')";
        let flux = Environment::flux();
        let program = flux.unchecked_program(&flux.parse(text).unwrap()).unwrap();
        assert!(program.evaluate(|_| None, 1000).result.is_ok());
    }
}
