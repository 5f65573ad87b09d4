//! The Gregorian calendar, extended to all years. Days count from the start of 1970, and months from 0.

pub(super) const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// The first day of a month, which may lie outside the year.
pub(super) fn days_to(year: i64, month: i64) -> i64 {
    // In a year that starts in March the leap day comes last.
    let (year, month) = (year + (month - 2).div_euclid(12), (month - 2).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    365 * year + leap_days + (153 * month + 2) / 5 - 719_468
}

pub(super) fn year_and_month(day: i64) -> (i64, i64) {
    let near = 1970 + (day * 400).div_euclid(146_097);
    let year = (near..=near + 1).rfind(|&year| days_to(year, 0) <= day).unwrap_or(near - 1);
    (year, (1..12).rfind(|&month| days_to(year, month) <= day).unwrap_or(0))
}

/// Sunday is 0.
pub(super) fn weekday(day: i64) -> i64 {
    (day + 4).rem_euclid(7)
}
